package shop

import (
	"database/sql"
	_ "embed"

	"github.com/labstack/echo/v4"
	_ "modernc.org/sqlite" // the driver
)

//go:embed schema.sql
var schema string

// OpenDB opens the shop's database, and seeds it on first start.
func OpenDB(path string) (*sql.DB, error) {
	db, err := sql.Open("sqlite", path+"?_pragma=journal_mode(wal)&_pragma=synchronous(normal)&_pragma=busy_timeout(5000)&_txlock=immediate")
	if err != nil {
		return nil, err
	}
	_, err = db.Exec(schema)
	return db, err
}

// query returns one T for each row. columns lists where a row's values go.
func query[T any](s *Shop, c echo.Context, columns func(*T) []any, statement string, args ...any) ([]T, error) {
	rows, err := s.db.QueryContext(c.Request().Context(), statement, args...)
	if err != nil {
		return nil, err
	}
	defer rows.Close()
	var all []T
	for rows.Next() {
		var row T
		if err := rows.Scan(columns(&row)...); err != nil {
			return nil, err
		}
		all = append(all, row)
	}
	return all, rows.Err()
}

// exec reports whether the statement changed a row.
func (s *Shop) exec(c echo.Context, statement string, args ...any) (bool, error) {
	result, err := s.db.ExecContext(c.Request().Context(), statement, args...)
	if err != nil {
		return false, err
	}
	changed, err := result.RowsAffected()
	return changed > 0, err
}
