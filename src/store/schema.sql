-- `record` is a `GameRecord` as JSON, so that a field can be added without a migration.
CREATE TABLE IF NOT EXISTS games (
    id INTEGER PRIMARY KEY,
    key TEXT NOT NULL,
    open INTEGER NOT NULL,
    record TEXT NOT NULL
) STRICT;

CREATE INDEX IF NOT EXISTS games_by_key ON games (key, open);

-- `origin` is a `StartParameters` in postcard's encoding. It can be large, so it is not in the row that each move rewrites.
CREATE TABLE IF NOT EXISTS origins (
    game INTEGER PRIMARY KEY,
    origin BLOB NOT NULL
) STRICT;

-- `step` is the result of `HistoryEntry::encode_delta`. A `whole` step depends on no earlier one, and begins a page.
CREATE TABLE IF NOT EXISTS steps (
    game INTEGER NOT NULL,
    number INTEGER NOT NULL,
    whole INTEGER NOT NULL,
    step BLOB NOT NULL,
    PRIMARY KEY (game, number)
) STRICT, WITHOUT ROWID;

-- `profile` is a `StoredProfile` in postcard's encoding.
CREATE TABLE IF NOT EXISTS profiles (
    game_mod TEXT PRIMARY KEY,
    profile BLOB NOT NULL
) STRICT;

-- The base layout of the games with this key, so that they can be watched after an update has changed it.
CREATE TABLE IF NOT EXISTS layouts (
    key TEXT PRIMARY KEY,
    layout BLOB NOT NULL
) STRICT;
