package webmcp

import (
	"reflect"
	"sync"

	"github.com/labstack/echo/v4"

	"github.com/echo-webmcp/echo-webmcp/internal/plan"
)

// A passage is one request's way through the gate.
type passage struct {
	visit
	reader  bodyReader
	decoder plan.Decoder
}

// A visit is the part of a passage that does not outlive the request.
type visit struct {
	progress
	submission
	m          *MCP
	c          echo.Context
	tool       *tool
	audited    bool
	contract   *plan.Plan // with this visitor's choices
	input      any        // a pointer to the decoded input
	plainInput any
}

var passages = sync.Pool{New: func() any { return new(passage) }}

func (m *MCP) newPassage(c echo.Context, t *tool) *passage {
	g := passages.Get().(*passage)
	g.m, g.c, g.tool = m, c, t
	return g
}

func (g *passage) release() {
	// The pool does not keep the buffers of a large input alive.
	small := max(g.reader.buffer.Cap(), len(g.JSON)) <= 256<<10 && max(cap(g.reader.pairs), len(g.Form)) <= 5000
	if g.visit = (visit{}); small {
		passages.Put(g)
	}
}

func (g *passage) decoded() any { return reflect.ValueOf(g.input).Elem().Interface() }
