package webmap

import (
	"cmp"
	"fmt"
	"path/filepath"
	"regexp"
	"strings"
	"time"
	"unicode"
	"unicode/utf8"

	"github.com/voxeldb/voxeldb/internal/admin/mapdata"
	"github.com/voxeldb/voxeldb/internal/base/dburl"
)

// identify returns the name of a world, and its path as a command may show it: without a password,
// and valid in any directory.
func identify(path string) (name, shown string, err error) {
	switch {
	case path == "":
		return "world", "", nil
	case dburl.Is(path):
		u, err := dburl.ParseWorld(path)
		return u.World, u.String(), err
	}
	shown, err = filepath.Abs(path)
	return filepath.Base(path), filepath.ToSlash(shown), err // Windows takes slashes too, and they need no quoting.
}

func (h *Handler) historyHint() string {
	if h.path == "" {
		return "History is off. Call history.Enable in the game to see the past and who changed what."
	}
	return "History is off. To turn it on, call history.Enable in the game, or stop the game and run: voxeldb history " + quote(h.path) + " --enable"
}

// undoCommand joins each flag to its value, so that a value may start with a dash.
func undoCommand(path string, s mapdata.Selection) string {
	if strings.ContainsRune(s.Actor+s.Dimension, 0) {
		return "# No command can have a name with a NUL byte. Use history.Undo in the game."
	}
	words := []string{"voxeldb", "undo", quote(cmp.Or(path, "WORLD")), "--actor=" + quote(s.Actor)}
	addTime := func(flag string, t *int64) {
		if t != nil {
			words = append(words, flag+time.Unix(*t, 0).UTC().Format(time.RFC3339))
		}
	}
	addTime("--since=", s.Since)
	addTime("--until=", s.Until)
	if s.Dimension != "" {
		words = append(words, "--dimension="+quote(s.Dimension))
	}
	return strings.Join(append(words, "--dry-run"), " ")
}

var plainWord = regexp.MustCompile(`^[A-Za-z0-9_./:@+,-]+$`)

// quote makes text one word for a POSIX shell. What cannot be seen, or would not survive JSON, a clipboard or
// a terminal, is written with printf. A newline is not, as command substitution would drop it.
func quote(text string) string {
	if plainWord.MatchString(text) {
		return text
	}
	var word strings.Builder
	word.WriteByte('\'')
	for size := 0; text != ""; text = text[size:] {
		var r rune
		switch r, size = utf8.DecodeRuneInString(text); {
		case r == '\'' || r == '\\': // The shell fish reads a backslash in single quotes as an escape.
			fmt.Fprintf(&word, `'\%c'`, r)
		case r == '\n' || unicode.IsPrint(r) && r != utf8.RuneError:
			word.WriteRune(r)
		default:
			word.WriteString(`'"$(printf '`)
			for _, b := range []byte(text[:size]) {
				fmt.Fprintf(&word, `\%03o`, b)
			}
			word.WriteString(`')"'`)
		}
	}
	return word.String() + "'"
}
