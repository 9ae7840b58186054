CREATE TABLE `checkpoint_paths` (
	`checkpoint_key` integer NOT NULL,
	`path_id` integer NOT NULL,
	PRIMARY KEY(`checkpoint_key`, `path_id`)
);
--> statement-breakpoint
CREATE INDEX `checkpoint_paths_by_path` ON `checkpoint_paths` (`path_id`);--> statement-breakpoint
CREATE TABLE `checkpoints` (
	`key` integer PRIMARY KEY NOT NULL,
	`id` text NOT NULL,
	`session_id` text NOT NULL,
	`native_id` text NOT NULL,
	`number` integer NOT NULL,
	`digest` integer NOT NULL,
	`lineage` integer,
	`started_at_ms` integer NOT NULL,
	`store_status` text NOT NULL,
	`status` text NOT NULL,
	`standing` text,
	`flagged` integer DEFAULT false NOT NULL,
	`pinned` integer DEFAULT false NOT NULL,
	`outgrown` integer DEFAULT false NOT NULL,
	`cleaned` integer DEFAULT false NOT NULL,
	`remnant` integer DEFAULT false NOT NULL,
	`snapshotted` integer DEFAULT false NOT NULL,
	`stand_in` integer DEFAULT false NOT NULL,
	`vault_only` integer DEFAULT false NOT NULL,
	`store_inherited` integer DEFAULT false NOT NULL,
	`inherited` integer DEFAULT false NOT NULL,
	`command_count` integer DEFAULT 0 NOT NULL,
	`change_number` integer DEFAULT 0 NOT NULL,
	`resolved` integer DEFAULT false NOT NULL,
	`incomplete` integer DEFAULT false NOT NULL,
	`file_count` integer DEFAULT 0 NOT NULL,
	`added_lines` integer DEFAULT 0 NOT NULL,
	`deleted_lines` integer DEFAULT 0 NOT NULL,
	`paths` text,
	`prompt` text NOT NULL,
	`turn` text NOT NULL
);
--> statement-breakpoint
CREATE UNIQUE INDEX `checkpoints_id_unique` ON `checkpoints` (`id`);--> statement-breakpoint
CREATE INDEX `checkpoints_by_session` ON `checkpoints` (`session_id`,`number`);--> statement-breakpoint
CREATE INDEX `checkpoints_by_standing` ON `checkpoints` (`inherited`,`status`,`flagged`,`pinned`);--> statement-breakpoint
CREATE INDEX `checkpoints_by_lineage` ON `checkpoints` (`lineage`) WHERE lineage is not null;--> statement-breakpoint
CREATE INDEX `checkpoints_unresolved` ON `checkpoints` (`session_id`,`number`) WHERE resolved = 0;--> statement-breakpoint
CREATE TABLE `content_sources` (
	`checkpoint_key` integer NOT NULL,
	`short_hash` integer NOT NULL,
	PRIMARY KEY(`short_hash`, `checkpoint_key`)
);
--> statement-breakpoint
CREATE INDEX `content_sources_by_checkpoint` ON `content_sources` (`checkpoint_key`);--> statement-breakpoint
CREATE TABLE `paths` (
	`id` integer PRIMARY KEY NOT NULL,
	`path` text NOT NULL
);
--> statement-breakpoint
CREATE UNIQUE INDEX `paths_path_unique` ON `paths` (`path`);--> statement-breakpoint
CREATE TABLE `problems` (
	`id` integer PRIMARY KEY NOT NULL,
	`found_by` text NOT NULL,
	`store_id` text NOT NULL,
	`session_id` text,
	`code` text NOT NULL,
	`file` text NOT NULL,
	`line` integer,
	`detail` text NOT NULL
);
--> statement-breakpoint
CREATE INDEX `problems_by_finder` ON `problems` (`found_by`);--> statement-breakpoint
CREATE TABLE `resolutions` (
	`checkpoint_key` integer NOT NULL,
	`resolution` blob NOT NULL
);
--> statement-breakpoint
CREATE UNIQUE INDEX `resolutions_checkpointKey_unique` ON `resolutions` (`checkpoint_key`);--> statement-breakpoint
CREATE TABLE `scan_cursors` (
	`session_id` text PRIMARY KEY NOT NULL,
	`cursor` text NOT NULL
);
--> statement-breakpoint
CREATE TABLE `sessions` (
	`id` text PRIMARY KEY NOT NULL,
	`store_id` text NOT NULL,
	`source` text NOT NULL,
	`root` text NOT NULL,
	`native_id` text NOT NULL,
	`conversation_id` text NOT NULL,
	`visible` integer DEFAULT false NOT NULL,
	`entry` text,
	`scanned_at` text,
	`scanned` text,
	`title` text DEFAULT '' NOT NULL,
	`agent_title` text,
	`workspace` text,
	`workspace_id` text,
	`state` text DEFAULT 'live' NOT NULL,
	`deleted_because` text,
	`running` integer DEFAULT false NOT NULL,
	`created_at_ms` integer DEFAULT 0 NOT NULL,
	`updated_at_ms` integer DEFAULT 0 NOT NULL,
	`expires_at_ms` integer,
	`turn_age_ms` integer,
	`keeps_last` integer,
	`counts_only_changes` integer DEFAULT false NOT NULL,
	`forked_from_id` text,
	`lineage_parent_id` text,
	`subagent_of_id` text,
	`checkpoint_count` integer DEFAULT 0 NOT NULL,
	`last_number` integer DEFAULT 0 NOT NULL,
	`inherited_count` integer DEFAULT 0 NOT NULL,
	`changed_count` integer DEFAULT 0 NOT NULL,
	`command_count` integer DEFAULT 0 NOT NULL,
	`pinned_count` integer DEFAULT 0 NOT NULL
);
--> statement-breakpoint
CREATE INDEX `sessions_by_date` ON `sessions` (`visible`,`updated_at_ms`,`checkpoint_count`,`inherited_count`);--> statement-breakpoint
CREATE INDEX `sessions_by_store` ON `sessions` (`store_id`);--> statement-breakpoint
CREATE INDEX `sessions_by_workspace` ON `sessions` (`workspace_id`,`updated_at_ms`);--> statement-breakpoint
CREATE INDEX `sessions_by_conversation` ON `sessions` (`conversation_id`);