-- Uses most of SQLite: indexes, joins, sorting, triggers, windows, JSON, journals and schema changes.
PRAGMA foreign_keys = ON;
CREATE TABLE kinds(id INTEGER PRIMARY KEY, label TEXT UNIQUE) WITHOUT ROWID;
CREATE TABLE items(id INTEGER PRIMARY KEY, kind REFERENCES kinds ON DELETE CASCADE, name TEXT,
                   weight REAL CHECK (weight >= 0), twice AS (weight * 2));
CREATE TABLE log(item, old);
CREATE TRIGGER logging AFTER UPDATE ON items BEGIN INSERT INTO log VALUES (old.id, old.weight); END;
CREATE VIEW numbers(n) AS
    WITH RECURSIVE up(n) AS (SELECT 1 UNION ALL SELECT n + 1 FROM up WHERE n < 6000) SELECT n FROM up;

BEGIN;
INSERT INTO kinds SELECT n - 1, 'kind ' || n FROM numbers WHERE n <= 37;
INSERT INTO items SELECT n, n % 37, printf('item-%x', n * 7919 % 1009), n / 8.0 FROM numbers;
CREATE INDEX by_name ON items(name COLLATE NOCASE, weight DESC) WHERE weight > 1;
SAVEPOINT trial;
UPDATE items SET weight = 0 WHERE name LIKE '%a%' OR id IN (SELECT id * 3 FROM kinds);
SELECT count(*), sum(old) FROM log;
ROLLBACK TO trial;
DELETE FROM kinds WHERE id % 5 = 0;
INSERT INTO kinds VALUES (1, 'first') ON CONFLICT (id) DO UPDATE SET label = upper(excluded.label)
    RETURNING *;
COMMIT;

SELECT label, count(DISTINCT name), sum(twice) FROM kinds LEFT JOIN items ON kind = kinds.id
    GROUP BY label HAVING count(*) > 1 ORDER BY 3 DESC LIMIT 5;
SELECT count(*) FROM items a JOIN items b USING (name) WHERE a.id < b.id;
SELECT sum(moving), max(place) FROM (
    SELECT sum(weight) OVER recent AS moving, rank() OVER (ORDER BY name) AS place FROM items
    WINDOW recent AS (PARTITION BY kind ORDER BY id ROWS 3 PRECEDING));
SELECT count(*) FROM (SELECT name FROM items WHERE id < 900 EXCEPT SELECT name FROM items WHERE kind = 2);
SELECT sum(value) FROM json_each((SELECT json_group_array(id) FROM items WHERE name GLOB '*f?'));
SELECT date('2000-01-31', '+1 month'), hex(zeroblob(2)), round(sqrt(2), 5);

ALTER TABLE items RENAME COLUMN name TO title;
ALTER TABLE log ADD COLUMN note DEFAULT 'none';
ANALYZE;
VACUUM;
SELECT title FROM items WHERE weight > 1 ORDER BY title COLLATE NOCASE, id LIMIT 3;
PRAGMA integrity_check;
