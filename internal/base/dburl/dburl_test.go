package dburl_test

import (
	"strings"
	"testing"

	"github.com/voxeldb/voxeldb/internal/base/dburl"
)

func TestAURLIsSplitIntoItsDatabaseAndItsWorld(t *testing.T) {
	for text, want := range map[string][3]string{
		"postgres://u:secret@h:1/db?world=a":                    {"postgres://u:secret@h:1/db", "a", "postgres://u@h:1/db?world=a"},
		"postgresql://[::1]:1,b:2/db?world=c++%20%26&sslmode=x": {"postgresql://[::1]:1,b:2/db?sslmode=x", "c++ &", "postgresql://[::1]:1,b:2/db?world=c%2B%2B%20%26"},
		"postgres:///db?password=secret&host=/run&world=a":      {"postgres:///db?password=secret&host=/run", "a", "postgres:///db?host=/run&world=a"},
		"postgres://u:se:c=r#et@h?sslpassword=secret":           {"postgres://u:se:c=r#et@h?sslpassword=secret", "", "postgres://u@h"},
	} {
		u, err := dburl.Parse(text)
		if got := [3]string{u.Database, u.World, dburl.Redact(text)}; err != nil || got != want {
			t.Errorf("%s: got %q and %v, want %q", text, got, err, want)
		}
	}
}

func TestAURLThatCouldShowItsPasswordIsRefused(t *testing.T) {
	for _, text := range []string{
		"postgres://u:a@secret@h/db?world=a", "postgres://u:1/secret@h/db?world=a", "postgres://u:1?secret=@h/db",
		"postgres://u:secret/db?world=a", "postgres://h/db&password=secret", "postgres://h?password=a@secret",
		"postgres://h/db?world=a?password=secret", "postgres://h/db?password=a&secret", "postgres://h/db?password=a&secret=b",
		"postgres:/u:secret@h/db", "postgres:u:secret@h", "postgres//u:secret@h", "POSTGRES://u:secret@h", " postgres://u:secret@h",
		"postgress://u:secret@h", "'postgres://u:secret@h'", "jdbc:postgresql://h/db?password=secret", "postgresql+asyncpg://u:secret@h",
	} {
		if _, err := dburl.ParseWorld(text); !dburl.Is(text) || err == nil || strings.Contains(err.Error()+dburl.Redact(text), "secret") {
			t.Errorf("%s: got %v, and is shown as %s", text, err, dburl.Redact(text))
		}
	}
}

func TestAFileIsNotAURL(t *testing.T) {
	for _, path := range []string{"postgres", "postgres.db", "postgres/a@b.db", "postgres:1.db", `C:\postgres\a.db`, "./postgres://a"} {
		if dburl.Is(path) || dburl.Redact(path) != path {
			t.Errorf("%s passes for a URL", path)
		}
	}
}
