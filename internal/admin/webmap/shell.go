package webmap

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
	"unicode"
	"unicode/utf16"
	"unicode/utf8"
)

// A shell returns the line that runs voxeldb with some arguments. It is false if it cannot pass one of them.
type shell func(args ...string) (line string, ok bool)

// shellOf returns the usual shell of a GOOS.
func shellOf(system string) shell {
	if system == "windows" {
		return powerShell
	}
	return posixShell
}

func hasNUL(text string) bool { return strings.ContainsRune(text, 0) }

// visible is false for what cannot be seen, or would not survive JSON, a clipboard or a terminal.
func visible(r rune) bool { return unicode.IsPrint(r) && r != utf8.RuneError }

// flagName matches the start of an argument like --actor=ada.
var flagName = regexp.MustCompile(`^--[a-z]+=`)

func posixShell(args ...string) (string, bool) {
	line := "voxeldb"
	for _, arg := range args {
		flag := flagName.FindString(arg)
		line += " " + flag + quotePOSIX(arg[len(flag):])
	}
	return line, !slices.ContainsFunc(args, hasNUL)
}

var plainInPOSIX = regexp.MustCompile(`^[A-Za-z0-9_./:@+,-]+$`)

// quotePOSIX makes text one word. What is not visible is written with printf. A newline is not, as
// command substitution would drop it.
func quotePOSIX(text string) string {
	if plainInPOSIX.MatchString(text) {
		return text
	}
	var word strings.Builder
	word.WriteByte('\'')
	for size := 0; text != ""; text = text[size:] {
		var r rune
		switch r, size = utf8.DecodeRuneInString(text); {
		case r == '\'' || r == '\\': // The shell fish reads a backslash in single quotes as an escape.
			fmt.Fprintf(&word, `'\%c'`, r)
		case r == '\n' || visible(r):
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

// Before version 7.3, PowerShell does not escape a double quote or a last backslash for the program
// that it runs. A name could then end its own argument, and add flags.
var needsEscaping = regexp.MustCompile(`"|\\$`)

const ifEscaping = `if ($PSNativeCommandArgumentPassing -in 'Standard', 'Windows') { %s } else { throw 'This name needs PowerShell 7.3 or later.' }`

func powerShell(args ...string) (string, bool) {
	line := "voxeldb"
	for _, arg := range args {
		if hasNUL(arg) || !utf8.ValidString(arg) {
			return "", false
		}
		line += " " + quotePowerShell(arg)
	}
	if slices.ContainsFunc(args, needsEscaping.MatchString) {
		line = fmt.Sprintf(ifEscaping, line)
	}
	return line, true
}

var plainInPowerShell = regexp.MustCompile(`^(--)?[A-Za-z][A-Za-z0-9_./:=-]*$`)

// quotePowerShell makes text one argument. PowerShell takes typographic quotes for plain ones, and a
// console may change them, so those are written by number, as is whatever is not visible.
func quotePowerShell(text string) string {
	byNumber := func(r rune) bool { return !visible(r) || '‘' <= r && r <= '„' }
	switch {
	case plainInPowerShell.MatchString(text):
		return text
	case !strings.ContainsFunc(text, byNumber):
		return "'" + strings.ReplaceAll(text, "'", "''") + "'"
	}
	var word strings.Builder
	for _, r := range text {
		switch {
		case byNumber(r):
			for _, unit := range utf16.AppendRune(nil, r) {
				fmt.Fprintf(&word, "$([char]0x%X)", unit)
			}
		case strings.ContainsRune("\"$`", r):
			word.WriteString("`" + string(r))
		default:
			word.WriteRune(r)
		}
	}
	return `"` + word.String() + `"`
}
