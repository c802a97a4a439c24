package browser

import (
	"context"
	"errors"

	"github.com/chromedp/cdproto/cdp"
	"github.com/chromedp/cdproto/page"
	"github.com/chromedp/cdproto/runtime"
	"github.com/chromedp/chromedp"
)

// WithFrames keeps a frame of another site in its page's process, where InFrame reaches it. Its cookies and storage are as ever.
func WithFrames() Option { return Flags("--disable-site-isolation-trials") }

// InFrame returns the same tab, with scripts and selectors applied to its first frame. They see the frame's
// document, but not its variables. For clicks and taps, the frame must lie in the top left corner.
func (p *Page) InFrame() *Page {
	framed := *p
	framed.inFrame = true
	return &framed
}

// evaluate awaits a script's value.
func evaluate[T any](p *Page, script string) chromedp.Action[T] {
	if !p.inFrame {
		return chromedp.Evaluate[T](script, chromedp.EvalAwaitPromise)
	}
	return func(ctx context.Context, target *chromedp.Target) (none T, err error) {
		tree, err := cdp.Call(ctx, target, page.GetFrameTree, cdp.Empty{})
		if err != nil {
			return none, err
		}
		if len(tree.FrameTree.ChildFrames) == 0 {
			return none, errors.New("the page has no frame")
		}
		world, err := cdp.Call(ctx, target, page.CreateIsolatedWorld,
			page.CreateIsolatedWorldParams{FrameID: tree.FrameTree.ChildFrames[0].Frame.ID, WorldName: "test"})
		if err != nil {
			return none, err
		}
		inWorld := func(params *runtime.EvaluateParams) { params.ContextID = world.ExecutionContextID }
		return chromedp.Evaluate[T](script, chromedp.EvalAwaitPromise, inWorld)(ctx, target)
	}
}
