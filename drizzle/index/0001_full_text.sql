-- Trigrams without positions or text keep this small. A query asks for all of a term's trigrams
-- and then checks each candidate against its checkpoint row.
CREATE VIRTUAL TABLE checkpoint_text USING fts5(text, tokenize = 'trigram', content = '', contentless_delete = 1, detail = none);
--> statement-breakpoint
-- Merging segments less eagerly halves the cost of the first indexing.
INSERT INTO checkpoint_text (checkpoint_text, rank) VALUES ('automerge', 64), ('crisismerge', 128);
--> statement-breakpoint
-- Finds the trigrams that start with a word too short to be one.
CREATE VIRTUAL TABLE checkpoint_trigrams USING fts5vocab(checkpoint_text, row);
--> statement-breakpoint
-- Titles are searched by reading them all, which this spares from reading whole rows.
CREATE INDEX session_titles ON sessions (visible, updated_at_ms, title, agent_title);
--> statement-breakpoint
CREATE TRIGGER checkpoint_removed AFTER DELETE ON checkpoints BEGIN
  DELETE FROM checkpoint_text WHERE rowid = old.key;
  DELETE FROM checkpoint_paths WHERE checkpoint_key = old.key;
  DELETE FROM resolutions WHERE checkpoint_key = old.key;
  DELETE FROM content_sources WHERE checkpoint_key = old.key;
  DELETE FROM problems WHERE found_by = old.id;
END;
--> statement-breakpoint
CREATE TRIGGER session_removed AFTER DELETE ON sessions BEGIN
  DELETE FROM checkpoints WHERE session_id = old.id;
  DELETE FROM scan_cursors WHERE session_id = old.id;
  DELETE FROM problems WHERE found_by = old.id;
END;
