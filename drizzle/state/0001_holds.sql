CREATE TABLE `spared_turns` (
	`checkpoint_id` text PRIMARY KEY NOT NULL
);
--> statement-breakpoint
CREATE TABLE `__new_pins` (
	`checkpoint_id` text PRIMARY KEY NOT NULL,
	`session_id` text NOT NULL,
	`name` text DEFAULT '' NOT NULL,
	`note` text DEFAULT '' NOT NULL,
	`created_at_ms` integer NOT NULL
);
--> statement-breakpoint
INSERT INTO `__new_pins`("checkpoint_id", "session_id", "name", "note", "created_at_ms") SELECT "checkpoint_id", "session_id", "name", "note", "created_at_ms" FROM `pins`;--> statement-breakpoint
DROP TABLE `pins`;--> statement-breakpoint
ALTER TABLE `__new_pins` RENAME TO `pins`;--> statement-breakpoint
CREATE INDEX `pins_by_session` ON `pins` (`session_id`);--> statement-breakpoint
CREATE TABLE `__new_saved_turns` (
	`checkpoint_id` text NOT NULL,
	`operation_id` text NOT NULL,
	`session_id` text NOT NULL,
	`version` integer NOT NULL,
	`saved_at_ms` integer NOT NULL,
	`digest` integer NOT NULL,
	`content_ids` text NOT NULL,
	`heading` text NOT NULL,
	`changes` text NOT NULL,
	PRIMARY KEY(`checkpoint_id`, `operation_id`)
);
--> statement-breakpoint
-- Every row becomes a pin's copy, which stays for as long as a pin or an unpinning holds it.
-- The digest of 0 makes a server copy the turn again while its store has it, now with its number and recorded paths.
INSERT INTO `__new_saved_turns`
SELECT checkpoint_id, '', session_id, 2, saved_at_ms, 0,
	(SELECT json_group_array(DISTINCT value) FROM json_tree(files) WHERE key = 'contentId'),
	json_object('source', source, 'root', root,
		'session', json_set(session, '$.nativeId', session_native_id),
		'turn', json_set(turn, '$.number', numbers.number)),
	json_object('files', json(files))
FROM `saved_turns` LEFT JOIN (
	SELECT subject ->> 'checkpointId' AS id, subject ->> 'turnNumber' AS number, min(position)
	FROM `operations` WHERE subject ->> 'turnNumber' IS NOT NULL GROUP BY 1
) numbers ON numbers.id = checkpoint_id;--> statement-breakpoint
-- What a restore saved is held by the last restore of its session, or else by the last of all.
WITH restores AS (
	SELECT id, position, subject ->> 'sessionId' AS session_id FROM `operations`
	WHERE kind IN ('undo', 'redo', 'revert', 'rewind', 'restore-files') AND state != 'rolled-back'
), latest AS (
	SELECT session_id, id, max(position) FROM restores GROUP BY session_id
)
INSERT INTO `__new_saved_turns`
SELECT checkpoint_id, coalesce(latest.id, (SELECT id FROM restores ORDER BY position DESC)), saved.session_id,
	version, saved.saved_at_ms, saved.digest, content_ids, heading, changes
FROM `__new_saved_turns` saved JOIN `saved_turns` USING (checkpoint_id)
	LEFT JOIN latest ON latest.session_id = saved.session_id
WHERE restored AND EXISTS (SELECT 1 FROM restores);--> statement-breakpoint
DROP TABLE `saved_turns`;--> statement-breakpoint
ALTER TABLE `__new_saved_turns` RENAME TO `saved_turns`;--> statement-breakpoint
ALTER TABLE `operations` ADD `released_at_ms` integer;--> statement-breakpoint
ALTER TABLE `operations` ADD `partial` integer DEFAULT false NOT NULL;--> statement-breakpoint
ALTER TABLE `operations` ADD `recovered` integer DEFAULT false NOT NULL;