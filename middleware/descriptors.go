package webmcp

import (
	"crypto/sha256"
	"encoding/hex"
	"net/http"
	"strings"

	"github.com/labstack/echo/v4"

	"github.com/echo-webmcp/echo-webmcp/internal/wire"
)

// Descriptors are most of what the library adds to a page, and most visitors have no use for
// them. So a page that no cache may keep lists ids, which a browser with WebMCP looks up and caches.

// descriptors are keyed by a hash of their text. Every instance agrees on that, and
// only someone who was offered a tool can name it.
type descriptors map[string]string

// add returns the JSON that stands for the descriptor.
func (d descriptors) add(name, descriptor string) string {
	sum := sha256.Sum256([]byte(descriptor))
	id := hex.EncodeToString(sum[:8])
	d[id] = descriptor
	return `{"name":"` + name + `","id":"` + id + `"}`
}

// isNavigation leaves out the requests of scripts, whose tools must be current without another request.
func isNavigation(r *http.Request) bool {
	dest := header(r.Header, "Sec-Fetch-Dest")
	return (dest == "document" || dest == "iframe") && r.Method == http.MethodGet && r.Header[wire.HeaderCall] == nil
}

// serve answers for those that it knows of ids joined by dashes. They must ascend, so that one URL stands for a set and none is repeated.
func (d descriptors) serve(c echo.Context, ids string) error {
	h := c.Response().Header()
	h.Set(echo.HeaderCacheControl, "private, max-age=31536000, immutable")
	h.Set(echo.HeaderXContentTypeOptions, "nosniff")
	var found []string
	last := ""
	for id := range strings.SplitSeq(ids, "-") {
		if d[id] == "" || id <= last {
			h[echo.HeaderCacheControl] = noStore // during a deploy, another instance may know it
			continue
		}
		found, last = append(found, `"`+id+`":`+d[id]), id
	}
	return c.JSONBlob(http.StatusOK, []byte("{"+strings.Join(found, ",")+"}"))
}
