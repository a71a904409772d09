package browsertest

import (
	"bufio"
	"bytes"
	"errors"
	"flag"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"testing"

	"github.com/go-rod/rod"
	"github.com/go-rod/rod/lib/cdp"
)

var (
	chromium = flag.String("chromium", "", "the browser's program, which must then exist (default: chromium on PATH, or skip)")
	shots    = flag.String("shots", "", "a folder to save a screenshot of each state in")
)

var (
	browser *rod.Browser // nil if there is no Chromium
	scratch string       // a folder that lasts for all the tests
)

func TestMain(m *testing.M) {
	flag.Parse()
	status, err := run(m)
	if err != nil {
		fmt.Fprintln(os.Stderr, err)
		status = 1
	}
	os.Exit(status)
}

func run(m *testing.M) (status int, err error) {
	program := *chromium
	if program == "" {
		if program, err = exec.LookPath("chromium"); err != nil {
			fmt.Println("The browser tests are skipped, because there is no chromium on PATH. Install it, or pass -chromium.")
			return m.Run(), nil
		}
	}
	if scratch, err = os.MkdirTemp("", "voxeldb-browsertest"); err != nil {
		return 0, err
	}
	defer func() { _ = os.RemoveAll(scratch) }() // the browser's children may still be writing to it
	stop, err := startBrowser(program)
	if err != nil {
		return 0, fmt.Errorf("starting %s: %w", program, err)
	}
	defer stop()
	return m.Run(), nil
}

// startBrowser controls Chromium through pipes, so that it exits even if the tests crash.
func startBrowser(program string) (stop func(), _ error) {
	cmd := exec.Command(program, "--headless", "--remote-debugging-pipe", "--user-data-dir="+filepath.Join(scratch, "profile"),
		"--no-first-run", "--no-startup-window", "--disable-gpu", "--disable-dev-shm-usage", "--force-color-profile=srgb", "--lang=en-US",
		"--disable-quic", "--disable-background-networking", "--disable-component-update", "--disable-sync",
		// These are pages behind each window's address bar, which take longer to load than the map.
		"--disable-features=WebUIOmniboxPopup,WebUIOmniboxAimPopup,WebUIOmniboxFullPopup,InitialWebUI,PreloadTopChromeWebUI",
		"--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1")
	if os.Geteuid() == 0 {
		cmd.Args = append(cmd.Args, "--no-sandbox") // Chromium refuses to start as root without it
	}
	theirInput, commands, inErr := os.Pipe()
	answers, theirOutput, outErr := os.Pipe()
	log, logErr := os.Create(filepath.Join(scratch, "chromium.log"))
	if err := errors.Join(inErr, outErr, logErr); err != nil {
		return nil, err
	}
	cmd.ExtraFiles, cmd.Stderr = []*os.File{theirInput, theirOutput}, log
	if err := errors.Join(cmd.Start(), theirInput.Close(), theirOutput.Close(), log.Close()); err != nil {
		return nil, err
	}
	stop = func() {
		_ = commands.Close()
		_ = cmd.Wait() // how it exits says nothing about the page
	}
	browser = rod.New().NoDefaultDevice().Client(cdp.New().Start(pipe{commands, bufio.NewReader(answers)}))
	if err := browser.Connect(); err != nil {
		stop()
		printed, _ := os.ReadFile(log.Name())
		return nil, fmt.Errorf("%w\n%s", err, printed)
	}
	return stop, nil
}

// A pipe carries DevTools messages, each of which ends with a zero byte.
type pipe struct {
	commands io.Writer
	answers  *bufio.Reader
}

func (p pipe) Send(message []byte) error {
	_, err := p.commands.Write(append(message, 0))
	return err
}

func (p pipe) Read() ([]byte, error) {
	message, err := p.answers.ReadBytes(0)
	return bytes.TrimSuffix(message, []byte{0}), err
}

func needBrowser(t *testing.T) {
	t.Helper()
	if browser == nil {
		t.Skip("there is no chromium on PATH")
	}
}
