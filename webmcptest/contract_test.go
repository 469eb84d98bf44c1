package webmcptest_test

import (
	"bytes"
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"github.com/echo-webmcp/echo-webmcp/webmcptest"
)

type recorder struct {
	testing.TB
	errors []string
}

func (r *recorder) Errorf(format string, args ...any) {
	r.errors = append(r.errors, fmt.Sprintf(format, args...))
}

func TestCheckContractFindsAnUnenforcedRule(t *testing.T) {
	if calls := webmcptest.Open(t, newApp(), "/").CheckContract("order", order{2}); calls < 8 {
		t.Errorf("only %d calls", calls)
	}
	// This app publishes a stricter bound than it enforces.
	app, r := newApp(), &recorder{TB: t}
	webmcptest.Open(r, http.HandlerFunc(func(w http.ResponseWriter, req *http.Request) {
		res := httptest.NewRecorder()
		res.HeaderMap = w.Header() //nolint:staticcheck // shares the headers
		app.ServeHTTP(res, req)
		_, _ = w.Write(bytes.ReplaceAll(res.Body.Bytes(), []byte(`"maximum":20`), []byte(`"maximum":10`)))
	}), "/").CheckContract("order", order{2})
	if len(r.errors) != 1 || !strings.Contains(r.errors[0], `{"bags":11}`) {
		t.Errorf("got %q", r.errors)
	}
}
