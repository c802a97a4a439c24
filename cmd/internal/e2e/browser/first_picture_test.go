package browser

import (
	"flag"
	"fmt"
	"net"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/tilecast/tilecast/cmd/internal/e2e"
	"github.com/tilecast/tilecast/internal/testenv"
	"github.com/tilecast/tilecast/internal/testenv/browser"
)

var roundTrips = flag.String("round-trips", "", "run TestFirstPicture at these round trips, such as 0s,150ms")

const firstPictureScript = `
	addEventListener("click", () => { spy.began = performance.now() }, true);
	const {putImageData} = CanvasRenderingContext2D.prototype;
	CanvasRenderingContext2D.prototype.putImageData = function (...args) {
		if (this.canvas.closest(".play")) spy.firstPicture ??= performance.now() - (spy.began ?? 0);
		return putImageData.apply(this, args);
	};`

// TestFirstPicture prints how long the page takes, with its own files. Its browser has no UDP path to the server.
func TestFirstPicture(t *testing.T) {
	if *roundTrips == "" {
		return
	}
	if !testenv.Isolated(t, testenv.LoopbackOnly) {
		return
	}
	page := openPlayer(t, browser.Phone())
	page.scripts = []string{firstPictureScript}
	server := e2e.StartServe(t, "--no-turn")
	for text := range strings.SplitSeq(*roundTrips, ",") {
		roundTrip, err := time.ParseDuration(text)
		testenv.Must(t, err)
		var cold, warm, tapped []float64
		for range 5 {
			p := page.inTab(t)
			// A new port has an empty cache.
			proxy := startSlowProxy(t, strings.TrimPrefix(server.URL, "http://"), roundTrip)
			p.server = &e2e.Process{URL: "http://" + proxy}
			measure := func(times *[]float64) {
				var ms float64
				p.WaitFor("spy.firstPicture")
				p.Eval("spy.firstPicture", &ms)
				*times = append(*times, ms)
			}
			p.Navigate(p.server.URL + "/play/demo")
			measure(&cold)
			p.Navigate(p.server.URL + "/play/demo")
			measure(&warm)
			p.Click(p.pick("Skylark"))
			measure(&tapped)
			p.Navigate("about:blank")
		}
		median := func(times []float64) float64 { return slices.Sorted(slices.Values(times))[len(times)/2] }
		fmt.Printf("at %v: a first visit by link %.0f ms, a later one %.0f ms, a tap in the library %.0f ms\n",
			roundTrip, median(cold), median(warm), median(tapped))
	}
}

// startSlowProxy delays each way by half a round trip, and a new connection by a whole one for its handshake.
func startSlowProxy(t *testing.T, target string, roundTrip time.Duration) (address string) {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	testenv.Must(t, err)
	t.Cleanup(func() { _ = listener.Close() })
	go func() {
		for {
			client, err := listener.Accept()
			if err != nil {
				return
			}
			server, err := net.Dial("tcp", target)
			if err != nil {
				_ = client.Close()
				continue
			}
			go copySlowly(server, client, roundTrip/2, time.Now().Add(roundTrip))
			go copySlowly(client, server, roundTrip/2, time.Time{})
		}
	}()
	return listener.Addr().String()
}

func copySlowly(to, from net.Conn, delay time.Duration, opensAt time.Time) {
	type segment struct {
		data []byte
		sent time.Time
	}
	segments := make(chan segment, 256)
	defer close(segments)
	go func() {
		defer to.Close()
		for next := range segments {
			time.Sleep(max(time.Until(next.sent.Add(delay)), time.Until(opensAt.Add(delay))))
			_, _ = to.Write(next.data)
		}
	}()
	for {
		data := make([]byte, 32<<10)
		n, err := from.Read(data)
		if err != nil {
			return
		}
		segments <- segment{data[:n], time.Now()}
	}
}
