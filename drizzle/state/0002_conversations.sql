CREATE TABLE `attempt_notes` (
	`checkpoint_id` text PRIMARY KEY NOT NULL,
	`note` text NOT NULL
);
--> statement-breakpoint
CREATE TABLE `saved_passages` (
	`checkpoint_id` text PRIMARY KEY NOT NULL,
	`follows` text,
	`turn_id` text NOT NULL,
	`content_id` text NOT NULL,
	`files` text NOT NULL
);
