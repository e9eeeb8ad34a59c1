package sqlite

import (
	"net/url"
	"path/filepath"
	"strings"

	"modernc.org/sqlite"
)

// A commit need not wait for the file's timestamps. Where there is no fdatasync,
// this fails and fsync stays.
func init() { _, _ = sqlite.Fdatasync(true) }

// DSN returns what sql.Open("sqlite", ...) needs to open the file at path, which
// may hold any character, with the given query, such as "mode=ro".
func DSN(path, query string) (string, error) {
	path, err := filepath.Abs(path)
	if err != nil {
		return "", err
	}
	// A Windows path needs a slash before its drive.
	path = "/" + strings.TrimPrefix(filepath.ToSlash(path), "/")
	return (&url.URL{Scheme: "file", Path: path, RawQuery: query}).String(), nil
}
