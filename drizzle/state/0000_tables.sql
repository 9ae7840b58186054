CREATE TABLE `local_titles` (
	`session_id` text PRIMARY KEY NOT NULL,
	`title` text NOT NULL
);
--> statement-breakpoint
CREATE TABLE `pins` (
	`checkpoint_id` text PRIMARY KEY NOT NULL,
	`session_id` text NOT NULL,
	`name` text DEFAULT '' NOT NULL,
	`note` text DEFAULT '' NOT NULL,
	`created_at_ms` integer NOT NULL,
	FOREIGN KEY (`checkpoint_id`) REFERENCES `saved_turns`(`checkpoint_id`) ON UPDATE no action ON DELETE no action
);
--> statement-breakpoint
CREATE INDEX `pins_by_session` ON `pins` (`session_id`);--> statement-breakpoint
CREATE TABLE `saved_turns` (
	`checkpoint_id` text PRIMARY KEY NOT NULL,
	`session_id` text NOT NULL,
	`source` text NOT NULL,
	`root` text NOT NULL,
	`session_native_id` text NOT NULL,
	`session` text NOT NULL,
	`turn` text NOT NULL,
	`files` text NOT NULL,
	`saved_at_ms` integer NOT NULL
);
--> statement-breakpoint
CREATE INDEX `saved_turns_by_session` ON `saved_turns` (`session_id`);--> statement-breakpoint
CREATE TABLE `settings` (
	`key` text PRIMARY KEY NOT NULL,
	`value` text NOT NULL
);
--> statement-breakpoint
CREATE TABLE `standings` (
	`checkpoint_id` text PRIMARY KEY NOT NULL,
	`session_id` text NOT NULL,
	`standing` text NOT NULL
);
--> statement-breakpoint
CREATE INDEX `standings_by_session` ON `standings` (`session_id`);--> statement-breakpoint
CREATE TABLE `storage_history` (
	`day` text PRIMARY KEY NOT NULL,
	`bytes` text NOT NULL
);
