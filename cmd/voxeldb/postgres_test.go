package main

import (
	"context"
	"fmt"
	"net/url"
	"os"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/spf13/pflag"

	"github.com/voxeldb/voxeldb/internal/test/pgtest"
	st "github.com/voxeldb/voxeldb/internal/test/storetest"
	"github.com/voxeldb/voxeldb/migrate"
	"github.com/voxeldb/voxeldb/store"
	"github.com/voxeldb/voxeldb/store/postgres"
	"github.com/voxeldb/voxeldb/voxel"
)

// A database is a schema of its own for a test, beside the files of [sample].
type database struct {
	*testing.T
	url, password string
}

// newDatabase gives world.db a dimension and a history, and copies it to the world "lobby".
func newDatabase(t *testing.T) database {
	t.Helper()
	u, err := url.Parse(pgtest.URL(t))
	st.Check(t, err)
	password, has := u.User.Password()
	if !has && os.Getenv("PGPASSWORD") == "" {
		password = "hunter2" // the server does not ask for it
		u.User = url.UserPassword(u.User.Username(), password)
	}
	d := database{t, u.String(), password}
	sample(t)
	succeed(t, "history world.db --enable")
	succeed(t, "dimensions world.db add nether")
	succeed(t, "poke world.db --dimension nether --at 1,2,3 --block stone --as ada")
	succeed(t, "poke world.db --at 7,7,7 --block stone --as mallory")
	d.succeed("backup world.db -o @lobby")
	return d
}

func (d database) world(name string) string { return d.url + "&world=" + name }

var worldReference = regexp.MustCompile(`@[\w.%]*`)

// run takes @NAME for the URL of a world, and @ for that of the database.
func (d database) run(line, stdin string) (code int, stdout, stderr string) {
	d.Helper()
	expanded := worldReference.ReplaceAllStringFunc(line, func(name string) string {
		return strings.TrimSuffix(d.world(name[1:]), "&world=")
	})
	code, stdout, stderr = invoke(d.Context(), expanded, strings.NewReader(stdin))
	if d.password != "" && strings.Contains(stdout+stderr, d.password) {
		d.Errorf("%s shows the password: %s%s", line, stdout, stderr)
	}
	return code, stdout, stderr
}

func (d database) succeed(line string) string {
	d.Helper()
	code, stdout, stderr := d.run(line, "")
	if code != exitOK {
		d.Fatalf("%s: exit %d: %s", line, code, stderr)
	}
	return stdout
}

func (d database) prints(line, want string) {
	d.Helper()
	if got := d.succeed(line); !regexp.MustCompile(want).MatchString(got) {
		d.Errorf("%s: no %q in:\n%s", line, want, got)
	}
}

func (d database) refuse(line, want string) {
	d.Helper()
	if code, _, stderr := d.run(line, ""); code == exitOK || !strings.Contains(stderr, want) {
		d.Errorf("%s: exit %d, printing %q; want %q", line, code, stderr, want)
	}
}

// wantSame compares the content, the dimensions and the history of two worlds.
func (d database) wantSame(a, b string) {
	d.Helper()
	for _, line := range []string{"digest %s --json", "dimensions %s", "log %s --json", "log %s --dimension nether --json", "verify %s"} {
		st.Equal(d, fmt.Sprintf(line, a), d.succeed(fmt.Sprintf(line, a)), d.succeed(fmt.Sprintf(line, b)))
	}
}

// A use is a command line with the URL of a world in it. A refusal is why that makes no sense.
type use struct{ line, refusal string }

// readingUses take no lease on the world "lobby". They may write to "other".
var readingUses = []use{
	{line: "info @lobby"}, {line: "dimensions @lobby"}, {line: "blocks @lobby"}, {line: "peek @lobby --at 7,7,7 --as-of 4"},
	{line: "history @lobby"}, {line: "log @lobby"}, {line: "undo @lobby --actor mallory --dry-run"},
	{line: "render @lobby -o map.png -f"}, {line: "export @lobby out.json --format hytopia -f"},
	{line: "copy @lobby --from 0,0,0 --to 7,7,7 -o box.vxs -f"},
	{line: "digest @lobby"}, {line: "diff @lobby @lobby --exit-code"}, {line: "verify @lobby"}, {line: "worlds @"},
	{line: "backup @lobby -o full.vxb -f"}, {line: "backup @lobby -o none.vxb --since @lobby -f"}, {line: "restore @lobby --check"},
	{line: "migrate @lobby"}, {line: "compact @lobby --dry-run"},
	{line: "create @other -f"}, {line: "import map.json @other -f"}, {line: "salvage world.db -o @other -f"},
	{line: "backup @lobby -o @other -f"}, {line: "restore @lobby -o @other -f"}, {line: "restore @lobby --into @other --from 0,0,0 --to 1,1,1"},
	{line: "migrate @lobby -o @other -f"}, {line: "compact world.db -o @other -f"}, {line: "trim @lobby --from 0,0,0 --to 1,1,1 -o @other -f"},

	{"salvage @lobby -o new.db", "a world in PostgreSQL has none"},
	{"import @lobby new.db", "only whole worlds"}, {"export world.db @lobby --format hytopia", "only whole worlds"},
	{"render world.db -o @lobby", "only whole worlds"}, {"apply world.db @lobby", "only whole worlds"},
	{"copy world.db --from 0,0,0 --to 1,1,1 -o @lobby", "only whole worlds"}, {"paste world.db @lobby --at 0,0,0", "only whole worlds"},
	{"backup world.db -o @other --since full.vxb", "not a world"},
}

// writingUses need the lease of the world "lobby".
var writingUses = []string{
	"poke @lobby --at 0,0,0 --block 1", "fill @lobby --from 0,0,0 --to 1,1,1 --block 1", "apply @lobby edits.jsonl",
	"paste @lobby box.vxs --at 9,9,9", "undo @lobby --actor mallory", "history @lobby --forget ada", "dimensions @lobby add end",
	"restore full.vxb --into @lobby --from 0,0,0 --to 1,1,1", "compact @lobby", "migrate @lobby --rename stone=rock",
	"trim @lobby --from 0,0,0 --to 1,1,1", "backup world.db -o @lobby -f", "restore full.vxb -o @lobby -f",
	"import map.json @lobby -f", "create @lobby -f", "worlds @ drop lobby -f",
}

func allUses() []string {
	lines := append(slices.Clone(writingUses), "view @lobby") // which does not end, and so has a test of its own
	for _, u := range readingUses {
		lines = append(lines, u.line)
	}
	return lines
}

func TestEveryCommandAndWorldFlagIsTriedWithAURL(t *testing.T) {
	for _, cmd := range rootCommand().Commands() {
		wantUse := func(with string) {
			if !slices.ContainsFunc(allUses(), regexp.MustCompile("^"+cmd.Name()+` .*`+with+"@").MatchString) {
				t.Errorf("no test gives a URL to: %s %s", cmd.Name(), with)
			}
		}
		wantUse("")
		cmd.Flags().VisitAll(func(f *pflag.Flag) {
			if f.Annotations[worldAnnotation] != nil || f.Value.Type() == "WORLD" || f.Value.Type() == "FILE" {
				wantUse(strings.Replace("--"+f.Name+" ", "--output", "-o", 1))
			}
		})
	}
}

func TestReadersWorkBesideAWriterAndWritersNameIt(t *testing.T) {
	d := newDatabase(t)
	cluster := postgres.Cluster{Pool: pgtest.Pool(t, d.url), Holder: "server-7"}
	w, err := cluster.Open(t.Context(), "lobby", nil)
	st.Check(t, err)
	defer func() { _ = w.Close() }()
	st.Check(t, w.Poke(voxel.At(8, 8, 8), voxel.Block(1)))
	d.prints("peek @lobby --at 8,8,8", "stone")
	d.prints("worlds @", `lobby +[\d.]+ KiB +server-7`)
	for _, u := range readingUses {
		if u.refusal != "" {
			d.refuse(u.line, u.refusal)
		} else if d.succeed(u.line); !strings.HasPrefix(u.line, "create") && !strings.HasPrefix(u.line, "copy") {
			d.succeed(u.line + " --json")
		}
	}
	for _, line := range writingUses {
		d.refuse(line, `in use by "server-7"`)
	}
	st.Check(t, w.Close())
	for _, line := range writingUses {
		d.succeed("verify @lobby")
		d.succeed(line)
	}
	d.refuse("info @lobby", "no such world")
	d.refuse("poke @lobby --at 0,0,0 --block 1", "no such world")
	d.refuse("compact @lobby", "no such world")
}

func TestADryRunWritesNothingToItsDestination(t *testing.T) {
	d := newDatabase(t)
	empty := pgtest.URL(t)
	succeed(t, "compact world.db --dry-run -o "+empty+"&world=new")
	pgtest.Exec(t, empty, `CREATE TABLE voxeldb_worlds ()`) // which fails if the dry run has made the tables

	pgtest.Exec(t, d.url, `CREATE FUNCTION refuse() RETURNS trigger LANGUAGE plpgsql AS $$ BEGIN RAISE 'a row was written'; END $$;
		CREATE TRIGGER refuse BEFORE INSERT OR UPDATE OR DELETE ON voxeldb_worlds EXECUTE FUNCTION refuse()`)
	for _, line := range []string{"compact world.db", "migrate world.db --rename stone=rock", "trim world.db --from 0,0,0 --to 1,1,1"} {
		d.prints(line+" --dry-run -o @new", "Would write postgres.*world=new")
		d.prints(line+" --dry-run -o @lobby -f", "Would write postgres.*world=lobby")
		d.refuse(line+" -o @new", "a row was written")
	}
	d.prints("compact @lobby --dry-run", "Would write")
}

func TestADryRunRefusesTheDestinationsThatTheRealRunDoes(t *testing.T) {
	d := newDatabase(t)
	wantRefused := func(line, want string) {
		t.Helper()
		d.refuse(line+" --dry-run", want)
		_, _, dry := d.run(line+" --dry-run", "")
		_, _, wet := d.run(line, "")
		st.Equal(t, line, dry, wet)
	}
	wantRefused("compact world.db -o @lobby", "--force")
	st.WantErr(t, st.Err(migrate.Compact(t.Context(), "world.db", &migrate.Options{DryRun: true, Output: d.world("lobby")})), os.ErrExist)

	cluster := postgres.Cluster{Pool: pgtest.Pool(t, d.url), Holder: "server-7"}
	w, err := cluster.Open(t.Context(), "lobby", nil)
	st.Check(t, err)
	wantRefused("compact world.db -f -o @lobby", `in use by "server-7"`)
	st.Check(t, w.Close())

	pgtest.Exec(t, d.url, `UPDATE voxeldb_version SET version = 2`)
	wantRefused("compact world.db -o @new", "upgrade voxeldb")
}

func TestNoMistakeShowsAPasswordOrMakesAFile(t *testing.T) {
	sample(t)
	nowhere := "host=" + url.QueryEscape(t.TempDir()) // no server has its socket there
	lines := append(allUses(), "@a", "help @a", "info world.db @a", "info world.db --bad=@a", "info world.db -x@a", "render world.db -o@a",
		"peek world.db --at @a", "poke world.db --at 0,0,0 --block @a", "dimensions world.db @a", "worlds @ @a", "completion bash @a")
	before := folder(t)
	for _, bad := range []string{
		"postgres://u:hunter2@/db?world=a&" + nowhere, "postgresql:///db?password=hunter2&world=a&" + nowhere,
		"postgres://u:hunter2@/db?" + nowhere, "postgres://u:%zz\"hunter2@/db?world=a&" + nowhere,
		"postgres://u:a@hunter2@/db?world=a&" + nowhere, "postgres:u:hunter2@db",
	} {
		for _, line := range lines {
			code, stdout, stderr := invoke(t.Context(), worldReference.ReplaceAllLiteralString(line, bad), strings.NewReader(""))
			if out := stdout + stderr; code == exitOK && line != "help @a" || strings.Contains(out, "hunter2") || strings.Contains(out, "no such world") {
				t.Errorf("%s, with %s: exit %d: %s", line, bad, code, out)
			}
		}
	}
	st.Equal(t, "files", fmt.Sprint(folder(t)), fmt.Sprint(before))
}

func TestAWorldMovesInAndOutWhole(t *testing.T) {
	d := newDatabase(t)
	d.succeed("backup @lobby -o @copy")
	d.succeed("backup @copy -o back.db")
	d.wantSame("@copy", "world.db")
	d.wantSame("back.db", "world.db")

	full := d.succeed("backup @lobby -o -")
	write(t, "full.vxb", full)
	d.succeed("poke @lobby --at 8,8,8 --block grass --as bob")
	write(t, "later.vxb", d.succeed("backup @lobby -o - --since full.vxb"))
	d.refuse("backup @lobby -o @copy", "--force")
	d.refuse("restore full.vxb -o @copy", "--force")
	for _, name := range []string{"@copy", "@new"} {
		if code, _, _ := d.run("restore - later.vxb -f -o "+name, full[:len(full)-1]); code != exitFailed {
			t.Errorf("a backup that was cut short was restored to %s", name)
		}
	}
	d.wantSame("@copy", "world.db")
	d.refuse("info @new", "no such world")
	if code, _, stderr := d.run("restore - later.vxb -f -o @copy", full); code != exitOK {
		t.Fatal(stderr)
	}
	d.wantSame("@copy", "@lobby")
}

func TestAWorldIsNotWrittenOverThroughAnotherSpellingOfItsURL(t *testing.T) {
	d := newDatabase(t)
	other := pgtest.NewProxy(t, d.url).URL + "&world=%6Cobby"
	for _, line := range []string{
		"backup @lobby -f -o ", "restore @lobby -f -o ", "compact @lobby -f -o ", "trim @lobby --from 0,0,0 --to 1,1,1 -f -o ",
		"restore @lobby --from 0,0,0 --to 1,1,1 --into ",
	} {
		refuse(t.Context(), t, strings.Replace(line, "@lobby", d.world("lobby"), 1)+other, nil, exitFailed, "is being read")
	}
	reader := st.Open(t, d.world("lobby"), &store.Options{ReadOnly: true})
	st.WantErr(t, st.Err(reader.CopyTo(t.Context(), other, &store.WriteOptions{Overwrite: true})), os.ErrExist)

	elsewhere := pgtest.URL(t) + "&world=lobby"
	succeed(t, "create "+elsewhere)
	succeed(t, "backup "+d.world("lobby")+" -f -o "+elsewhere)
}

func TestARewriteInPostgresGivesWhatItDoesInAFile(t *testing.T) {
	d := newDatabase(t)
	d.succeed("compact @lobby")
	d.wantSame("@lobby", "world.db")
	for i, line := range []string{"migrate %s --merge grass=stone --translate 1,1,1", "trim %s --from 0,0,0 --to 9,9,9"} {
		d.prints(fmt.Sprintf(line, "@lobby"), fmt.Sprintf(`kept as postgres.*world=lobby\.%d\.bak;`, i+1))
		d.succeed(fmt.Sprintf(line, "world.db"))
		st.Equal(t, "digest", d.succeed("digest @lobby"), d.succeed("digest world.db"))
	}
	d.wantSame("@lobby.1.bak", "world.db.1.bak")
	d.succeed("trim @lobby --from 0,0,0 --to 1,1,1 --discard-original")
	d.prints("worlds @", `^WORLD.*\nlobby .*-\nlobby.1.bak .*-\nlobby.2.bak .*-\n$`)
}

func TestVerifyFindsDamagedAndStrayRows(t *testing.T) {
	d := newDatabase(t)
	for change, want := range map[string]string{
		`UPDATE voxeldb_data SET value = set_byte(value, 20, get_byte(value, 20) # 1) WHERE bucket = 'regions'`: "chunk",
		`DELETE FROM voxeldb_data WHERE bucket = 'records'`:                                                     "spawn",
		`INSERT INTO voxeldb_data SELECT id, 'catalog', '', 'x' FROM voxeldb_worlds`:                            "stray value",
		`INSERT INTO voxeldb_data SELECT id, 'unknown', 'k', 'x' FROM voxeldb_worlds`:                           `a bucket called "unknown"`,
	} {
		d.succeed("backup world.db -o @lobby -f")
		pgtest.Exec(t, d.url, change)
		if code, stdout, stderr := d.run("verify @lobby", ""); code != exitFailed || !strings.Contains(stdout, want) || !strings.Contains(stderr, "voxeldb restore") {
			t.Errorf("%s: exit %d: %s%s", change, code, stdout, stderr)
		}
	}
}

func TestWorldsListsClonesAndDrops(t *testing.T) {
	d := newDatabase(t)
	const name = "a\x1b[2J';--&b"
	d.succeed("worlds @ clone lobby " + name)
	d.wantSame("@"+strings.ReplaceAll(url.QueryEscape(name), "-", "%2D"), "world.db")
	d.prints("worlds @", regexp.QuoteMeta(`"a\x1b[2J';--&b"`))
	d.prints("worlds @ --json", `"name": "a\\u001b\[2J';--&b",\s+"bytes": [1-9]\d+,\s+"holder": ""`)
	d.refuse("worlds @ clone lobby "+name, "exists already")
	d.refuse("worlds @ clone typo new", "no such world")
	d.refuse("worlds @ drop lobby", "--force")
	d.succeed("worlds @ drop lobby --force")
	d.succeed("worlds @ drop --force " + name)
	d.prints("worlds @", "no worlds")
	d.prints("worlds @ --json", `"worlds": \[\]`)

	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	refuse(ctx, t, "backup world.db -o "+d.world("lobby"), nil, exitFailed, "interrupted")
}
