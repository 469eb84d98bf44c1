package chrome

import (
	"encoding/json"
	"fmt"
	"os"

	"github.com/chromedp/cdproto/cdp"
	"github.com/chromedp/cdproto/input"
	"github.com/chromedp/chromedp"
)

// Click clicks an element with the mouse.
func (tab *Tab) Click(selector string) {
	tab.t.Helper()
	var at struct{ X, Y float64 }
	locate := fmt.Sprintf(`(e => { e.scrollIntoView({block: "center", behavior: "instant"}); const r = e.getBoundingClientRect(), x = r.x + r.width / 2, y = r.y + r.height / 2
		return e.contains(document.elementFromPoint(x, y)) && {x, y} })(document.querySelector(%q))`, selector)
	tab.Until("a clickable "+selector, func() bool { value, _ := tab.eval(locate); return json.Unmarshal([]byte(value), &at) == nil })
	for _, kind := range []input.DispatchMouseEventType{chromedp.MousePressed, chromedp.MouseReleased} {
		Send(tab, cdp.Command[map[string]any, cdp.Empty]{Method: "Input.dispatchMouseEvent"},
			map[string]any{"type": kind, "x": at.X, "y": at.Y, "button": "left", "clickCount": 1})
	}
}

// Type replaces a control's text as a person would.
func (tab *Tab) Type(selector, text string) {
	tab.t.Helper()
	tab.Click(selector)
	tab.Eval(fmt.Sprintf("document.querySelector(%q).select()", selector))
	Send(tab, input.InsertText, input.InsertTextParams{Text: text})
}

// Screenshot saves the window as a PNG.
func (tab *Tab) Screenshot(path string) {
	tab.t.Helper()
	png, err := chromedp.Run(tab.ctx, chromedp.CaptureScreenshot())
	tab.must(err)
	tab.must(os.WriteFile(path, png, 0o644))
}
