package main

import (
	"encoding/json"
	"fmt"
	"io"
	"regexp"
	"strconv"
	"strings"
	"text/tabwriter"
	"unicode"

	"github.com/spf13/cobra"

	"github.com/voxeldb/voxeldb/internal/base/textio"
	"github.com/voxeldb/voxeldb/voxel"
)

// report prints a result: as JSON with --json, and otherwise through text, whose
// tabs make columns.
func report[T any](cmd *cobra.Command, result T, text func(io.Writer, T)) error {
	if wantsJSON(cmd) {
		encoded, err := encodeJSON(result, "  ")
		if err == nil {
			_, err = fmt.Fprintln(cmd.OutOrStdout(), encoded)
		}
		return err
	}
	out := columns(cmd.OutOrStdout())
	text(out, result)
	return out.Flush()
}

func wantsJSON(cmd *cobra.Command) bool {
	asJSON, _ := cmd.Flags().GetBool("json")
	return asJSON
}

func encodeJSON[T any](value T, indent string) (string, error) {
	var encoded strings.Builder
	out := json.NewEncoder(&encoded)
	out.SetEscapeHTML(false)
	out.SetIndent("", indent)
	err := out.Encode(value)
	return escapeControls(strings.TrimSuffix(encoded.String(), "\n")), err
}

func columns(w io.Writer) *tabwriter.Writer { return tabwriter.NewWriter(w, 0, 0, 2, ' ', 0) }

// highControls are the control codes that package json does not escape, with those that reverse text.
var highControls = regexp.MustCompile(`[\x7f-\x9f\x{202a}-\x{202e}\x{2066}-\x{2069}]`)

// escapeControls returns JSON of the same value that cannot disturb a terminal.
func escapeControls(encoded string) string {
	return highControls.ReplaceAllStringFunc(encoded, func(code string) string { return fmt.Sprintf(`\u%04x`, []rune(code)[0]) })
}

// grouped returns a count like "1,234,567".
func grouped(n int64) string {
	s := strconv.FormatInt(n, 10)
	for i := len(s) - 3; i > 0; i -= 3 {
		s = s[:i] + "," + s[i:]
	}
	return s
}

// counted returns a phrase like "1 block" or "1,500 blocks".
func counted(n int64, noun string) string { return grouped(n) + " " + textio.Plural(n, noun) }

func byteSize(n int64) string {
	size, unit := float64(n)/1024, "KiB"
	for _, next := range []string{"MiB", "GiB", "TiB"} {
		if size >= 1024 {
			size, unit = size/1024, next
		}
	}
	return fmt.Sprintf("%.1f %s", size, unit)
}

// coordinates returns a position as the flags take it.
func coordinates(p [3]int) string { return fmt.Sprintf("%d,%d,%d", p[0], p[1], p[2]) }

// printable quotes a name from a world if it would disturb a terminal, or be misread.
func printable(name string) string {
	padded := strings.TrimSpace(name) != name // It would look like the name without the spaces.
	if padded || strings.ContainsFunc(name, func(r rune) bool { return !unicode.IsPrint(r) || r == unicode.ReplacementChar }) {
		return strconv.Quote(name)
	}
	return name
}

func blockLabel(id voxel.BlockID, name string) string {
	if name == "" {
		return fmt.Sprintf("id %d", id)
	}
	return fmt.Sprintf("%s (id %d)", printable(name), id)
}
