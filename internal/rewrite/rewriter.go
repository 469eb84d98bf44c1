// Package rewrite adds the manifest, the loader and form attributes to HTML as
// it streams. It only inserts: every byte of the page passes unchanged.
package rewrite

import (
	"io"
	"slices"

	"github.com/echo-webmcp/echo-webmcp/internal/scan"
)

// maxHeld is how much of a page may wait for a decision. A flush ends the wait sooner.
const maxHeld = 64 << 10

// A Page knows the tools of the response that is being rewritten.
type Page interface {
	// Intro returns the page's manifest, or nothing if it has no tool without a form.
	Intro() []byte
	// Loader returns the script element that starts the runtime.
	Loader(blocking bool) []byte
	// Pending reports whether some tool's form has not been seen yet.
	Pending() bool
	// Claim returns the attribute that announces the tools of an element that is
	// the first to send to them, and the annotations of a form that has just one.
	Claim(e *Element) (manifest []byte, annotations *Annotations)
}

type edit struct {
	at   int
	text []byte
}

// A Rewriter is the io.Writer for one response.
type Rewriter struct {
	page    Page
	out     io.Writer
	scanner scan.Scanner
	held    []byte
	edits   []edit
	form    openForm
	sender  Element

	introInBody bool
	introduced  bool
	loader      int  // 0 for none yet, 1 for async, 2 for blocking
	changed     bool // something has been inserted
	started     bool // something has been written
	finished    bool // the page's last form is behind us
}

// Reset starts a response. With introInBody the manifest goes where an htmx swap keeps it.
func (r *Rewriter) Reset(page Page, out io.Writer, introInBody bool) {
	r.scanner.Reset()
	*r = Rewriter{
		page: page, out: out, scanner: r.scanner, introInBody: introInBody,
		held: r.held[:0], edits: r.edits[:0], form: openForm{controls: r.form.controls[:0]},
	}
	r.introduced = page == nil || page.Intro() == nil
	r.scanner.All = !r.introduced
}

// MayChange reports whether the response has had an insertion or can still get one.
func (r *Rewriter) MayChange() bool { return r.changed || !r.finished }

// Changed reports whether the response has had an insertion or is sure to get one.
func (r *Rewriter) Changed() bool { return r.changed || !r.introduced }

// Done reports whether the rest of the response can bypass the rewriter.
func (r *Rewriter) Done() bool { return r.finished && len(r.held) == 0 }

func (r *Rewriter) Write(p []byte) (int, error) {
	total := len(p)
	for len(p) > 0 {
		buf := p
		if p = nil; len(r.held) > 0 {
			n := min(len(buf), maxHeld)
			r.held = append(r.held, buf[:n]...)
			buf, p = r.held, buf[n:]
		}
		r.scan(buf)
		if r.form.waiting && len(buf)-r.form.start > maxHeld {
			r.decide(buf, false)
		}
		// While nothing is inserted, waiting lets the headers of a page without tools stay as they are.
		settled := r.settled(buf)
		if !r.started && !r.changed && !r.finished && len(buf) <= maxHeld {
			settled = 0
		}
		if err := r.release(buf, settled); err != nil {
			return 0, err
		}
	}
	return total, nil
}

// Flush writes all that a browser could use: everything but an unfinished tag.
func (r *Rewriter) Flush() error {
	if r.form.waiting {
		r.decide(r.held, false)
	}
	if r.introduced && endsDocument(r.held) {
		r.finished = true // templ flushes a page that is complete
	}
	return r.release(r.held, r.settled(r.held))
}

func endsDocument(buf []byte) bool {
	end := len(buf)
	for end > 0 && buf[end-1] <= ' ' {
		end--
	}
	return scan.Is(buf[max(0, end-len("</html>")):end], "</html>")
}

// Close writes the rest.
func (r *Rewriter) Close() error {
	if r.form.waiting {
		r.decide(r.held, true)
	}
	if !r.introduced && r.scanner.InText() && (r.started || len(r.held) > 0) {
		r.introduce(r.scanner.Settled())
	}
	r.finished = true
	return r.release(r.held, len(r.held))
}

func (r *Rewriter) scan(buf []byte) {
	for !r.finished {
		if r.introduced && !r.form.open && !r.page.Pending() {
			r.finished = true
			return
		}
		tag := r.scanner.Next(buf)
		if tag == nil {
			return
		}
		if !r.introduced {
			r.placeIntro(tag)
		}
		r.visit(buf, tag)
	}
}

// placeIntro puts the manifest at the end of the head, behind the charset and any policy.
func (r *Rewriter) placeIntro(tag *scan.Tag) {
	switch {
	case tag.Kind == scan.Body && !tag.Closing && r.introInBody:
		r.introduce(tag.End)
	case tag.Kind == scan.Metadata:
	case tag.Kind == scan.Root && !tag.Closing:
	case tag.Kind == scan.Head && (!tag.Closing || r.introInBody):
	default:
		r.introduce(tag.Start)
	}
}

func (r *Rewriter) introduce(at int) {
	r.introduced, r.scanner.All = true, false
	r.insert(at, r.page.Intro())
	r.load(at, 1)
}

func (r *Rewriter) load(at, loader int) {
	if r.loader < loader {
		r.loader = loader
		r.insert(at, r.page.Loader(loader == 2))
	}
}

func (r *Rewriter) insert(at int, text []byte) {
	i := len(r.edits)
	for i > 0 && r.edits[i-1].at > at {
		i--
	}
	r.edits, r.changed = slices.Insert(r.edits, i, edit{at, text}), true
}

func (r *Rewriter) settled(buf []byte) int {
	switch {
	case r.finished:
		return len(buf)
	case r.form.waiting:
		return r.form.start
	}
	return r.scanner.Settled()
}

// release writes buf[:n] with its insertions and keeps the rest.
func (r *Rewriter) release(buf []byte, n int) (err error) {
	write := func(p []byte) {
		if len(p) > 0 && err == nil {
			r.started = true
			_, err = r.out.Write(p) // the count is not trusted: Echo's Gzip over-reports
		}
	}
	from, done := 0, 0
	for ; done < len(r.edits) && r.edits[done].at <= n; done++ {
		e := r.edits[done]
		write(buf[from:e.at])
		write(e.text)
		from = e.at
	}
	write(buf[from:n])
	r.edits = slices.Delete(r.edits, 0, done)
	if n == 0 && len(r.held) > 0 {
		return err
	}
	r.held = append(r.held[:0], buf[n:]...)
	r.scanner.Drop(n)
	r.form.drop(n)
	for i := range r.edits {
		r.edits[i].at -= n
	}
	return err
}
