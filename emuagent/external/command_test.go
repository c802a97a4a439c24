//go:build unix

package external_test

import (
	"errors"
	"fmt"
	"log"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/tilecast/tilecast/emuagent/emu"
	"github.com/tilecast/tilecast/emuagent/external"
	"github.com/tilecast/tilecast/emuagent/sdk"
	"github.com/tilecast/tilecast/internal/testenv"
)

const asProgram = "as-program"

func TestMain(m *testing.M) {
	if len(os.Args) == 3 && os.Args[1] == asProgram {
		if err := misbehave(os.Args[2]); err != nil {
			log.Fatal(err)
		}
		return
	}
	m.Run()
}

// misbehave is a program that leaves a file and a process, says where they are, and then goes wrong.
func misbehave(how string) error {
	socket, err := sdk.Inherited()
	if err != nil {
		return err
	}
	switch how {
	case "no library":
		return errors.New("libpen.so is missing")
	case "refuses all":
		return sdk.Refuse(socket, errors.New("this needs OpenGL"))
	case "mute":
		time.Sleep(time.Hour)
	}
	start := func(host *sdk.Host, _ sdk.Game) error {
		helper := exec.Command("/bin/sleep", "600")
		if err := errors.Join(helper.Start(), os.WriteFile("litter", nil, 0o600)); err != nil {
			return err
		}
		dir, err := os.Getwd()
		host.Save("traces", fmt.Appendf(nil, "%s\n%d\n%d\n%s", dir, os.Getpid(), helper.Process.Pid, strings.Join(os.Environ(), "\n")))
		return err
	}
	wrong := func(*sdk.Host, sdk.Keys) error {
		switch how {
		case "crashes":
			fmt.Println("last words")
			return signalSelf(syscall.SIGKILL)
		case "hangs":
			return signalSelf(syscall.SIGSTOP)
		case "babbles":
			_, err := socket.WriteString("Segmentation fault\n")
			return err
		case "fails":
			return errors.New("bad opcode\x1b at 0x1234")
		}
		return nil
	}
	if behaviour, isFree := strings.CutPrefix(how, "freely "); isFree {
		how = behaviour
		return sdk.Serve(socket, sdk.Identity{}, &free{start: func(host *sdk.Host, game sdk.Game) error {
			go func() { host.Wait(); host.End(wrong(host, 0)) }()
			return start(host, game)
		}})
	}
	return sdk.Serve(socket, sdk.Identity{}, &scripted{free: free{start: start, stop: func(*sdk.Host) {
		if how == "will not stop" {
			time.Sleep(time.Hour)
		}
	}}, step: wrong})
}

// signalSelf waits, since a signal may reach this thread only later.
func signalSelf(signal syscall.Signal) error {
	err := syscall.Kill(os.Getpid(), signal)
	time.Sleep(time.Hour)
	return err
}

func misbehaving(t *testing.T, how string) external.Command {
	self, err := os.Executable()
	testenv.Must(t, err)
	return external.Command{Path: self, Args: []string{asProgram, how}, Env: []string{"GIVEN=1"}}
}

func TestABadProgramEndsWithItsCauseAndLeavesNothing(t *testing.T) {
	t.Parallel()
	for how, cause := range map[string]string{
		"crashes": "the emulator crashed (signal: killed)", "hangs": "the emulator stopped answering",
		"babbles": `not the emulator protocol: a message begins with "Segmenta"`, "fails": "bad opcode  at 0x1234",
		"freely crashes": "the emulator crashed (signal: killed)", "freely hangs": "the emulator stopped answering",
		"freely babbles": "not the emulator protocol", "freely fails": "bad opcode", "will not stop": "",
	} {
		t.Run(how, func(t *testing.T) {
			t.Parallel()
			config := external.Config{Source: misbehaving(t, how), StartTimeout: longTimeout, HangTimeout: longTimeout}
			if strings.HasSuffix(how, "hangs") {
				config.HangTimeout = 200 * time.Millisecond
			}
			runtime, err := external.NewRuntime(t.Context(), config)
			testenv.Must(t, err)
			g := start(t, runtime, nil)
			if cause != "" {
				testenv.WantError(t, g.playToEnd(t), cause)
			} else if err := g.stepTo(0); err != nil {
				t.Fatal(err)
			}
			if strings.HasSuffix(how, "crashes") && !slices.Contains(g.events, emu.Event(emu.Log{Text: "last words"})) {
				t.Errorf("its output is not among %+v", g.events)
			}
			g.Close()
			wantNoTraces(t, strings.Split(string(g.Saves()["traces"]), "\n"))
		})
	}
}

func wantNoTraces(t *testing.T, traces []string) {
	dir, pids, environment := traces[0], traces[1:3], traces[3:]
	if _, err := os.Stat(dir); !errors.Is(err, os.ErrNotExist) {
		t.Errorf("%s is left: %v", dir, err)
	}
	for _, text := range pids {
		pid, _ := strconv.Atoi(text)
		testenv.Await(t, "the end of process "+text, func() bool {
			// An orphan stays a zombie where nothing reaps it, as in some containers.
			status, _ := os.ReadFile("/proc/" + text + "/stat")
			return errors.Is(syscall.Kill(pid, 0), syscall.ESRCH) || strings.Contains(string(status), ") Z ")
		})
	}
	for _, variable := range environment {
		if variable != "GIVEN=1" && filepath.Base(variable) != filepath.Base(dir) {
			t.Errorf("the program was given %s", variable)
		}
	}
}

func TestAProgramThatCannotPlayIsFoundOutAtOnce(t *testing.T) {
	t.Parallel()
	for cause, config := range map[string]external.Config{
		"no such file":          {Source: external.Command{Path: filepath.Join(t.TempDir(), "gone")}},
		"libpen.so is missing":  {Source: misbehaving(t, "no library"), StartTimeout: longTimeout},
		"this needs OpenGL":     {Source: misbehaving(t, "refuses all"), StartTimeout: longTimeout},
		"said no hello in time": {Source: misbehaving(t, "mute"), StartTimeout: 100 * time.Millisecond},
	} {
		_, err := external.NewRuntime(t.Context(), config)
		testenv.WantError(t, err, cause)
	}
}

func TestAProgramStartedByHandSaysSo(t *testing.T) {
	command := misbehaving(t, "")
	output, err := exec.Command(command.Path, command.Args...).CombinedOutput()
	if err == nil || !strings.Contains(string(output), "meant to be started by tilecast") {
		t.Errorf("got %q, %v", output, err)
	}
}

func TestFoldersOfAKilledAgentAreSwept(t *testing.T) {
	temp := t.TempDir()
	t.Setenv("TMPDIR", temp)
	start(t, newRuntime(t, misbehaving(t, "")), nil)
	want, _ := filepath.Glob(filepath.Join(temp, "*"))
	abandoned, foreign, longAgo := filepath.Join(temp, "tilecast-emulator-1"), filepath.Join(temp, "work"), time.Now().Add(-time.Hour)
	for _, dir := range []string{abandoned, foreign, want[0]} {
		testenv.Must(t, errors.Join(os.MkdirAll(filepath.Join(dir, "a"), 0o700), os.Chtimes(dir, longAgo, longAgo)))
	}
	newRuntime(t, misbehaving(t, ""))
	if got, _ := filepath.Glob(filepath.Join(temp, "*")); !slices.Equal(got, append(want, foreign)) {
		t.Errorf("%q are left, want %q and %q", got, want, foreign)
	}
}
