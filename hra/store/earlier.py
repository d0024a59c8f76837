"""A study as it was. The log is append-only, so that needs no copy of the file, and no lock."""

import sqlite3
from pathlib import Path

from hra.store import database

CATALOGUED = "report"
CATALOGUE = f"""
    INSERT INTO catalogue SELECT id, key, json_extract(body, '$.date'),
    json_extract(body, '$.issued'), json_extract(body, '$.source.format'),
    json_extract(body, '$.source.file'), json_extract(body, '$.revises')
    FROM current JOIN documents USING (hash) WHERE kind = '{CATALOGUED}'"""
# A document's position is the revision that last brought it into being, undone work aside.
REORDER = """
    UPDATE current SET position = born FROM (
        SELECT kind, scope, key, max(revisions.id) AS born
        FROM revisions JOIN actions ON number = action
        WHERE before IS NULL AND undoes IS NULL
        AND actions.id NOT IN (SELECT undoes FROM actions WHERE undoes IS NOT NULL)
        GROUP BY kind, scope, key) AS own
    WHERE (own.kind, own.scope, own.key) = (current.kind, current.scope, current.key)
    AND position != born"""
# A temporary table or view hides the file's own of that name.
_HIDE = """
    CREATE TEMP VIEW actions AS SELECT * FROM main.actions WHERE number <= {number};
    CREATE TEMP VIEW revisions AS SELECT * FROM main.revisions WHERE +action <= {number};
    CREATE TEMP TABLE current (
        kind TEXT, scope TEXT, key TEXT, hash TEXT, position INTEGER,
        PRIMARY KEY (kind, scope, key)) WITHOUT ROWID;
    CREATE TEMP TABLE catalogue (
        document INTEGER PRIMARY KEY, id TEXT, date TEXT, issued TEXT, format TEXT, file TEXT,
        revises TEXT);
    BEGIN;
    INSERT INTO temp.current SELECT * FROM main.current;
    INSERT INTO temp.catalogue SELECT * FROM main.catalogue;
    CREATE TEMP TABLE later AS SELECT kind, scope, key, before, min(id) AS first
        FROM main.revisions WHERE action > {number} GROUP BY kind, scope, key;
    CREATE TEMP TABLE removals AS SELECT id FROM main.revisions
        WHERE action > {number} AND after IS NULL LIMIT 1;
    COMMIT;"""
_LATER_REPORTS = f"(SELECT key FROM later WHERE kind = '{CATALOGUED}')"
_TAKE_BACK = f"""
    DELETE FROM catalogue WHERE id IN {_LATER_REPORTS};
    DELETE FROM current WHERE (kind, scope, key) IN (
        SELECT kind, scope, key FROM later WHERE before IS NULL);
    INSERT INTO current SELECT kind, scope, key, before, first FROM later WHERE before IS NOT NULL
        ON CONFLICT DO UPDATE SET hash = excluded.hash;
    {CATALOGUE} AND scope = '' AND key IN {_LATER_REPORTS};
    CREATE INDEX temp.catalogue_revisions ON catalogue (revises) WHERE revises IS NOT NULL;"""


def connect_as_of(file: Path, number: int, id_: str) -> sqlite3.Connection:
    """It sees the study as it was after the action of that number and id, and cannot change it."""
    connection = database.connect(file)
    try:
        sql = "SELECT 1 FROM actions WHERE number = ? AND id = ?"
        if not connection.execute(sql, (number, id_)).fetchall():
            raise database.replaced(file)
        connection.execute("PRAGMA temp_store = MEMORY")
        connection.executescript(_HIDE.format(number=int(number)))
        connection.executescript(_TAKE_BACK)
        # Only a document that has been removed since can have lost its position.
        if connection.execute("SELECT id FROM removals").fetchall():
            connection.execute(REORDER)
        connection.execute("PRAGMA query_only = ON")
    except BaseException:
        connection.close()
        raise
    return connection
