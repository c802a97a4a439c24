package webclient_test

import (
	"context"
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"github.com/chromedp/cdproto/cdp"
	"github.com/chromedp/cdproto/performance"
	"github.com/chromedp/chromedp"

	"github.com/tilecast/tilecast/internal/testenv"
	"github.com/tilecast/tilecast/internal/testenv/browser"
)

const (
	tileHarness = "test/tile-harness.ts"
	tileGoldens = "../proto/tile/testdata"
)

var tileStreams = flag.String("streams", tileGoldens, "a folder of picture streams, as TestExport in proto/tile writes them")

func readRecording(t *testing.T, path string) string {
	t.Helper()
	text, err := os.ReadFile(path)
	testenv.Must(t, err)
	return string(text)
}

func TestTileStreamsAreExactInTheBrowser(t *testing.T) {
	if !testenv.Isolated(t, testenv.LoopbackOnly) {
		return
	}
	paths, err := filepath.Glob(filepath.Join(*tileStreams, "*.json"))
	if err != nil || len(paths) == 0 {
		t.Fatalf("no streams in %s (error %v)", *tileStreams, err)
	}
	page := browser.OpenModule(t, tileHarness)
	var frames, seconds float64
	for _, path := range paths {
		var count float64
		page.Eval(fmt.Sprintf("window.recording = %s; window.decode = prepare(recording); recording.frames.length", readRecording(t, path)), &count)
		before := pageCPUSeconds(page)
		page.Eval("decode()", nil)
		frames, seconds = frames+count, seconds+pageCPUSeconds(page)-before
		page.Eval("replay(recording)", nil)
	}
	t.Logf("%.0f frames exact, %.3f ms of the page's CPU a frame", frames, 1000*seconds/frames)
}

// pageCPUSeconds is the CPU time of the page's thread, which a busy machine disturbs less than the clock.
func pageCPUSeconds(page *browser.Page) (seconds float64) {
	page.Do(chromedp.Func(func(ctx context.Context, target *chromedp.Target) error {
		if _, err := cdp.Call(ctx, target, performance.Enable, performance.EnableParams{}); err != nil {
			return err
		}
		result, err := cdp.Call(ctx, target, performance.GetMetrics, cdp.Empty{})
		for _, metric := range result.Metrics {
			if metric.Name == "ThreadTime" {
				seconds = metric.Value
			}
		}
		return err
	}))
	return seconds
}

func TestTileStore(t *testing.T) {
	if !testenv.Isolated(t, testenv.LoopbackOnly) {
		return
	}
	shared := browser.OpenModule(t, tileHarness)
	var url string
	shared.Eval("location.href", &url)
	// load reloads the page. "first" is a first session's stream, and "second" needs what that leaves.
	load := func(t *testing.T) *browser.Page {
		t.Helper()
		page := shared.For(t)
		page.Navigate(url)
		page.Eval(fmt.Sprintf(`window.first = %s; window.second = %s; window.file = fromBase64(second.cache);
			window.until = async (check) => { while (!await check()) await new Promise(go => setTimeout(go, 20)); };
			window.stored = async (game) => (await loadFile(game))?.length ?? 0;
			window.openLoaded = async (game) => {
				const cache = await openCache(game);
				await until(() => cache.list().length > 0);
				return cache;
			};
			window.putRaw = (store, key, value) => new Promise(done => {
				indexedDB.open("tilecast-pictures").onsuccess = ({target: {result: database}}) => {
					const transaction = database.transaction(store, "readwrite");
					transaction.objectStore(store).put(value, key);
					transaction.oncomplete = () => done(database.close());
				};
			}); 0`,
			readRecording(t, tileGoldens+"/title.json"), readRecording(t, tileGoldens+"/second-visit.json")), nil)
		return page
	}
	run := func(page *browser.Page, script string, result any) { page.Eval("(async () => {"+script+"})()", result) }

	t.Run("blocks are written at once, and serve the next session of that game alone", func(t *testing.T) {
		run(load(t), `const cache = await openCache("one"), realTimeout = setTimeout;
			window.setTimeout = (go, ms) => ms > 100 ? 1 : realTimeout(go, ms);
			replay(first, cache);
			await until(async () => await stored("one") === file.length);`, nil)
		run(load(t), `replay(second, await openLoaded("one")); replay(first, await openCache("another"))`, nil)
	})

	t.Run("a page that is hidden writes at once", func(t *testing.T) {
		run(load(t), `const cache = await openCache("hidden"), realTimeout = setTimeout;
			window.setTimeout = () => 1;
			replay(first, cache);
			window.setTimeout = realTimeout;
			document.dispatchEvent(new Event("visibilitychange"));
			await until(async () => await stored("hidden") === file.length);`, nil)
	})

	t.Run("damaged records are replaced", func(t *testing.T) {
		run(load(t), `for (const damage of ["text", null, new Uint8Array(900).fill(7).buffer]) {
				await stored("damaged");
				await putRaw("files", "damaged", damage);
				await putRaw("usage", "stray", damage);
				replay(first, await openCache("damaged"));
				await until(async () => await stored("damaged") === file.length);
			}`, nil)
	})

	t.Run("the games least recently played go first", func(t *testing.T) {
		var sizes []int
		run(load(t), `for (const game of "abcad") await saveFile(game, new Uint8Array(7 << 20));
			return Promise.all([..."abcd"].map(async game => await stored(game) >> 20));`, &sizes)
		if want := []int{7, 0, 7, 7}; !slices.Equal(sizes, want) {
			t.Errorf("MiB stored for each game: got %v, want %v", sizes, want)
		}
	})

	t.Run("full storage gives way to the game being played", func(t *testing.T) {
		page := load(t)
		var sizes []int
		run(page, `await saveFile("old", new Uint8Array(100));
			const put = IDBObjectStore.prototype.put;
			IDBObjectStore.prototype.put = function () {
				IDBObjectStore.prototype.put = put;
				Object.defineProperty(this.transaction, "error", {value: new DOMException("", "QuotaExceededError")});
				const request = put.apply(this, arguments);
				request.onsuccess = () => this.transaction.abort();
				return request;
			};
			await saveFile("new", new Uint8Array(200));
			return [await stored("old"), await stored("new")];`, &sizes)
		if want := []int{0, 200}; !slices.Equal(sizes, want) {
			t.Errorf("bytes stored for each game: got %v, want %v", sizes, want)
		}
	})

	t.Run("storage that answers late loses nothing", func(t *testing.T) {
		var growth int
		// A transaction that never ends holds up every later one.
		run(load(t), `await saveFile("late", file);
			const database = await new Promise(done => { indexedDB.open("tilecast-pictures").onsuccess = e => done(e.target.result); });
			let stalled = true;
			const spin = (store) => { if (stalled) store.get("").onsuccess = () => spin(store); };
			spin(database.transaction("files", "readwrite").objectStore("files"));
			const cache = await openCache("late");
			if (cache.list().length > 0) throw new Error("the store was not stalled");
			cache.keep(new Block(2, new Uint8Array(512)));
			await new Promise(go => setTimeout(go));
			stalled = false;
			database.close();
			await until(async () => await stored("late") !== file.length);
			return await stored("late") - file.length;`, &growth)
		if want := 1 + 8 + 512; growth != want {
			t.Errorf("the file grew by %d bytes, want %d for the block kept meanwhile", growth, want)
		}
	})

	for name, sabotage := range map[string]string{
		"absent":    `Object.defineProperty(window, "indexedDB", {value: undefined})`,
		"forbidden": `indexedDB.open = () => { throw new DOMException("", "SecurityError"); }`,
		"silent":    `indexedDB.open = () => ({})`,
	} {
		t.Run("storage is "+name, func(t *testing.T) {
			run(load(t), sabotage+`; replay(first, await openCache("one")); await new Promise(go => setTimeout(go));`, nil)
		})
	}
}
