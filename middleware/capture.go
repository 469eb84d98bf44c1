package webmcp

import "net/http"

// maxCaptured bounds the response that is held back for judging.
const maxCaptured = 4 << 20

// A capture holds back a response's status and body. Its headers, and so its cookies, go out with the reply.
type capture struct {
	http.ResponseWriter
	status int
	body   []byte
	cut    bool
}

func (w *capture) WriteHeader(status int) {
	if w.status == 0 && status >= 200 {
		w.status = status
	}
}

func (w *capture) Write(p []byte) (int, error) {
	w.WriteHeader(http.StatusOK)
	if w.cut = w.cut || len(w.body)+len(p) > maxCaptured; !w.cut {
		w.body = append(w.body, p...)
	}
	return len(p), nil
}

func (w *capture) Flush() {}
