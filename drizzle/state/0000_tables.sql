CREATE TABLE `declined_pins` (
	`checkpoint_id` text PRIMARY KEY NOT NULL
);
--> statement-breakpoint
CREATE TABLE `journal` (
	`position` integer PRIMARY KEY AUTOINCREMENT NOT NULL,
	`operation_id` text NOT NULL,
	`store_ids` text NOT NULL,
	`content_ids` text NOT NULL,
	`changes` text NOT NULL,
	FOREIGN KEY (`operation_id`) REFERENCES `operations`(`id`) ON UPDATE no action ON DELETE no action
);
--> statement-breakpoint
CREATE INDEX `journal_by_operation` ON `journal` (`operation_id`);--> statement-breakpoint
CREATE TABLE `local_titles` (
	`session_id` text PRIMARY KEY NOT NULL,
	`title` text NOT NULL
);
--> statement-breakpoint
CREATE TABLE `operations` (
	`position` integer PRIMARY KEY AUTOINCREMENT NOT NULL,
	`id` text NOT NULL,
	`plan_id` text,
	`kind` text NOT NULL,
	`method` text NOT NULL,
	`subject` text NOT NULL,
	`state` text NOT NULL,
	`failure` text,
	`started_at_ms` integer NOT NULL,
	`automatic` integer DEFAULT false NOT NULL,
	`undoes` text,
	`reverses` integer DEFAULT false NOT NULL,
	`undone_by` text,
	`final` integer DEFAULT false NOT NULL,
	`counts` text DEFAULT '{}' NOT NULL,
	`skipped_count` integer DEFAULT 0 NOT NULL,
	`size_bytes` integer DEFAULT 0 NOT NULL,
	`request` text,
	`turns` text DEFAULT '[]' NOT NULL,
	`skipped` text DEFAULT '[]' NOT NULL,
	`steps` text DEFAULT '[]' NOT NULL
);
--> statement-breakpoint
CREATE UNIQUE INDEX `operations_id_unique` ON `operations` (`id`);--> statement-breakpoint
CREATE UNIQUE INDEX `operations_planId_unique` ON `operations` (`plan_id`);--> statement-breakpoint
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
	`saved_at_ms` integer NOT NULL,
	`digest` integer NOT NULL,
	`restored` integer DEFAULT false NOT NULL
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
