package external_test

import (
	"io"
	"net"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/tilecast/tilecast/emuagent/emu"
	"github.com/tilecast/tilecast/emuagent/external"
	"github.com/tilecast/tilecast/emuagent/sdk"
	"github.com/tilecast/tilecast/internal/testenv"
	"github.com/tilecast/tilecast/proto/emupb"
)

// owner hears what becomes of a pass's programs.
type owner struct {
	joined chan struct{}
	left   chan struct{}
	revoke func()
}

func allow(listener *external.Listener, pass external.Pass) owner {
	o := owner{joined: make(chan struct{}, 8), left: make(chan struct{}, 8)}
	pass.Joined, pass.Left = func() { o.joined <- struct{}{} }, func() { o.left <- struct{}{} }
	o.revoke = listener.Allow(pass)
	return o
}

func TestOnlyATokenAdmits(t *testing.T) {
	listener, address := newListener(t, external.ListenerConfig{PingEvery: longTimeout})
	once := allow(listener, external.Pass{Token: "once", Game: "a", Once: true})
	allow(listener, external.Pass{Token: "", Game: "a"})
	allow(listener, external.Pass{Token: "revoked", Game: "a"}).revoke()
	join(t, address, sdk.Identity{Token: "once"}, &scripted{})
	<-once.joined
	for _, token := range []string{"", "wrong", "once", "revoked"} {
		testenv.WantError(t, <-join(t, address, sdk.Identity{Token: token}, &scripted{}), "the token is not known")
	}
	anonymous := dial(t, address)
	if _, err := io.WriteString(anonymous, "GET / HTTP/1.1\r\n\r\n"); err != nil {
		t.Fatal(err)
	}
	if answer, _ := io.ReadAll(anonymous); !strings.Contains(string(answer), "not the emulator protocol") {
		t.Errorf("a anonymous was told %q", answer)
	}
	if waiting := listener.Waiting("a"); waiting != 1 {
		t.Errorf("%d programs wait", waiting)
	}
}

func TestAProgramPlaysItsOwnGameOnce(t *testing.T) {
	listener, address := newListener(t, external.ListenerConfig{PingEvery: longTimeout})
	a, b := allow(listener, external.Pass{Token: "a", Game: "a"}), allow(listener, external.Pass{Token: "b", Game: "b"})
	ended := join(t, address, sdk.Identity{Token: "a"}, &scripted{})
	join(t, address, sdk.Identity{Token: "b"}, &free{})
	<-a.joined
	<-b.joined

	runtime := newRuntime(t, listener.Source("a"))
	if can := runtime.Capabilities(); can != (emu.Capabilities{Snapshots: true}) || listener.Waiting("a") != 1 {
		t.Errorf("it declares %+v, and %d wait", can, listener.Waiting("a"))
	}
	g := start(t, runtime, nil)
	if err := g.stepTo(time.Second); err != nil || listener.Waiting("a") != 0 || len(a.left) > 0 {
		t.Errorf("in play: %v, %d wait, %d have left", err, listener.Waiting("a"), len(a.left))
	}
	g.Close()
	<-a.left
	if err := <-ended; err != nil {
		t.Errorf("Serve returned %v", err)
	}

	hurried, err := external.NewRuntime(t.Context(), external.Config{Source: listener.Source("a"), StartTimeout: time.Millisecond})
	testenv.Must(t, err)
	_, err = hurried.Start(penGame, nil, nil)
	testenv.WantError(t, err, "no copy of this game's emulator is ready")

	g = start(t, newRuntime(t, listener.Source("b")), nil)
	b.revoke()
	testenv.WantError(t, g.playToEnd(t), "lost its connection")
	<-b.left
}

// sayHello is the first act of a program that is newer than the agent.
func sayHello(t *testing.T, address, token string) net.Conn {
	conn := dial(t, address)
	hello, err := emupb.Append(nil, &emupb.FromProgram{Kind: &emupb.FromProgram_Hello{Hello: &emupb.Hello{Version: emupb.Version + 1, Token: token}}}, 0)
	if err == nil {
		_, err = conn.Write(hello)
	}
	testenv.Must(t, err)
	return conn
}

func TestAWaitingProgramThatDiesOrFreezesIsDropped(t *testing.T) {
	t.Parallel()
	for pingEvery, end := range map[time.Duration]func(net.Conn){
		longTimeout: func(conn net.Conn) { conn.Close() }, 20 * time.Millisecond: func(net.Conn) {},
	} {
		listener, address := newListener(t, external.ListenerConfig{PingEvery: pingEvery})
		o := allow(listener, external.Pass{Token: "t"})
		conn := sayHello(t, address, "t")
		<-o.joined
		end(conn)
		<-o.left
		if listener.Waiting("") != 0 {
			t.Errorf("pinged every %v, it counts as waiting", pingEvery)
		}
	}
}

func TestAWaitingProgramThatAnswersIsKept(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		ours, theirs := net.Pipe()
		socket := make(pipeListener, 1)
		listener := external.NewListener(socket, external.ListenerConfig{})
		defer listener.Close()
		listener.Allow(external.Pass{Token: "t"})
		socket <- ours
		go sdk.Serve(theirs, sdk.Identity{Token: "t"}, &scripted{}) //nolint:errcheck // The agent's end shows a failure.
		time.Sleep(time.Hour + time.Second)
		if err := start(t, newRuntime(t, listener.Source("")), nil).stepTo(time.Second); err != nil {
			t.Error(err)
		}
	})
}

// pipeListener accepts what is sent on it.
type pipeListener chan net.Conn

func (l pipeListener) Accept() (net.Conn, error) {
	if conn, open := <-l; open {
		return conn, nil
	}
	return nil, net.ErrClosed
}

func (l pipeListener) Close() error { close(l); return nil }

func (pipeListener) Addr() net.Addr { return &net.UnixAddr{} }

func TestMessagesPastALimitEndTheGame(t *testing.T) {
	frame := func(width, height uint32, format emupb.PixelFormat) *emupb.FromProgram {
		return &emupb.FromProgram{Kind: &emupb.FromProgram_Frame{Frame: &emupb.Frame{Width: width, Height: height, Format: format}}}
	}
	save := func(name string) *emupb.FromProgram {
		return &emupb.FromProgram{Kind: &emupb.FromProgram_Save{Save: &emupb.Save{Name: name}}}
	}
	for cause, message := range map[string]*emupb.FromProgram{
		"640x640; the limit is 640x480":         frame(640, 640, 1),
		"65536x65536":                           frame(1<<16, 1<<16, 1),
		"0x0":                                   frame(0, 0, 1),
		"no pixel format 9":                     frame(1, 1, 9),
		"a payload has 2 bytes, where 4 belong": frame(1, 1, 2),
		"2 channels at 8000 Hz":                 {Kind: &emupb.FromProgram_Samples{Samples: &emupb.Samples{Rate: 8000, Channels: 2}}},
		"0 channels":                            {Kind: &emupb.FromProgram_Samples{Samples: &emupb.Samples{Rate: 8000}}},
		"at 1 Hz":                               {Kind: &emupb.FromProgram_Samples{Samples: &emupb.Samples{Rate: 1, Channels: 1}}},
		"no sound channel 8":                    {Kind: &emupb.FromProgram_Sound{Sound: &emupb.Sound{Channel: 8}}},
		`"../a" is no name`:                     save("../a"),
		`"/a" is no name`:                       save("/a"),
		`"" is no name`:                         save(""),
	} {
		listener, address := newListener(t, external.ListenerConfig{PingEvery: longTimeout})
		listener.Allow(external.Pass{Token: "t"})
		conn := sayHello(t, address, "t")
		go func() {
			reader := emupb.NewReader(conn)
			for heard := new(emupb.FromAgent); heard.GetStart() == nil; {
				if _, err := reader.Next(heard); err != nil {
					return
				}
			}
			data, _ := emupb.Append(nil, message, 2)
			_, _ = conn.Write(append(data, "12"...)) // The agent's end shows a failure.
		}()
		_, err := newRuntime(t, listener.Source("")).Start(penGame, nil, nil)
		testenv.WantError(t, err, cause)
	}
}
