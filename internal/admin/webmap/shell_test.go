package webmap

import (
	"fmt"
	"os"
	"os/exec"
	"strings"
	"testing"

	"github.com/voxeldb/voxeldb/internal/admin/mapdata"
	st "github.com/voxeldb/voxeldb/internal/test/storetest"
)

func TestTheUndoCommandIsForTheShellOfItsSystem(t *testing.T) {
	const refusal = "# No command can have this name. Use history.Undo in the game."
	for _, c := range []struct{ system, actor, want string }{
		{"linux", "ada", `voxeldb undo C:/w.db --actor=ada --dry-run`},
		{"darwin", "it's", `voxeldb undo C:/w.db --actor='it'\''s' --dry-run`},
		{"linux", "a\x00", refusal},
		{"windows", "ada", `voxeldb undo C:/w.db --actor=ada --dry-run`},
		{"windows", "it's", `voxeldb undo C:/w.db '--actor=it''s' --dry-run`},
		{"windows", "a,b", `voxeldb undo C:/w.db '--actor=a,b' --dry-run`},
		{"windows", "$a’\t", "voxeldb undo C:/w.db \"--actor=`$a$([char]0x2019)$([char]0x9)\" --dry-run"},
		{"windows", `a" "b`, fmt.Sprintf(ifEscaping, `voxeldb undo C:/w.db '--actor=a" "b' --dry-run`)},
		{"windows", `a b\`, fmt.Sprintf(ifEscaping, `voxeldb undo C:/w.db '--actor=a b\' --dry-run`)},
		{"windows", "a\x00", refusal},
		{"windows", "\xff", refusal},
	} {
		st.Equal(t, c.system, undoCommand(shellOf(c.system), "C:/w.db", mapdata.Selection{Actor: c.actor}), c.want)
	}
}

func TestPowerShellPassesEveryNameToAProgram(t *testing.T) {
	printf, err := exec.LookPath("printf")
	if _, errShell := exec.LookPath("pwsh"); err != nil || errShell != nil {
		t.Skip("needs pwsh and printf")
	}
	var script, want strings.Builder
	for _, name := range []string{
		"ada", "-n", "--force", "-", "--%", "a b", "it's", `"$HOME"`, "$(echo x)", "`n", `a\`, `a b\`, `a\"b`, "a;b|c&d", "*", "~", "#", "@a", "a,b", "1kb",
		"a.b:c=d", "{a}", "line\n", "\t\"$a`\r", "\x1b[2J", "\ufffd", "\u202egnp", "\U000e0041", "Zoë", "‘a’‚‛", "“a”„", "–a",
	} {
		args := []string{"--actor=" + name, "C:/w " + name, "--since=2030-01-02T03:04:05Z"}
		line, ok := powerShell(append([]string{`%s\0`}, args...)...)
		st.Equal(t, "passes "+name, ok, true)
		script.WriteString(line + "\n")
		want.WriteString(strings.Join(args, "\x00") + "\x00")
	}
	path := st.Path(t, "names.ps1")
	st.Check(t, os.WriteFile(path, []byte("Set-Alias voxeldb "+quotePowerShell(printf)+"\n"+script.String()), 0o666))
	run := exec.CommandContext(t.Context(), "pwsh", "-NoProfile", "-NonInteractive", "-File", path)
	run.Env = append(os.Environ(), "POWERSHELL_TELEMETRY_OPTOUT=1", "POWERSHELL_UPDATECHECK=Off")
	got, err := run.CombinedOutput()
	st.Equal(t, "arguments", fmt.Sprintf("%q", got), fmt.Sprintf("%q", &want))
	st.Check(t, err)
}
