package webmcp

import (
	"encoding/base64"
	"encoding/json"
	"fmt"
	"net"
	"net/http"
	"regexp"
	"strings"
	"time"

	"github.com/labstack/echo/v4"
)

var toolsDenied = regexp.MustCompile(`(^|,)\s*tools=\(\s*\)`)

// diagnose names the settings that make a browser turn WebMCP off without a word.
func (m *MCP) diagnose(c echo.Context, h http.Header) {
	if header(h, "Origin-Agent-Cluster") == "?0" {
		m.warnOnce("browsers turn WebMCP off under Origin-Agent-Cluster: ?0; remove that header", "path", c.Path())
	}
	if policy := header(h, "Permissions-Policy"); policy != "" && toolsDenied.MatchString(policy) {
		m.warnOnce("browsers turn WebMCP off under Permissions-Policy: tools=(); allow tools=(self)", "path", c.Path())
	}
	// Browsers send Sec-Fetch-Site only to secure origins, so it vouches for a proxy that ends TLS.
	if r := c.Request(); len(r.Header["Sec-Fetch-Site"]) == 0 && len(r.Header["Upgrade-Insecure-Requests"]) > 0 && c.Scheme() == "http" && !isLoopback(r.Host) {
		m.warnOnce("browsers have no WebMCP on plain HTTP; serve the app over HTTPS or on localhost", "host", r.Host)
	}
}

func isLoopback(hostPort string) bool {
	host, _, err := net.SplitHostPort(hostPort)
	if err != nil {
		host = strings.Trim(hostPort, "[]")
	}
	return host == "localhost" || strings.HasSuffix(host, ".localhost") || net.ParseIP(host).IsLoopback()
}

func (m *MCP) checkOriginTrials() {
	// A token is a version byte, a 64-byte signature, a 4-byte length, and JSON.
	const payloadAt = 1 + 64 + 4
	for i, token := range m.config.OriginTrials {
		var trial struct {
			Origin string
			Expiry int64
		}
		raw, err := base64.StdEncoding.DecodeString(token)
		if err != nil || len(raw) < payloadAt || json.Unmarshal(raw[payloadAt:], &trial) != nil {
			panic(fmt.Sprintf("webmcp: OriginTrials[%d] is not an origin-trial token; copy it whole from the registration page", i))
		}
		expiry := time.Unix(trial.Expiry, 0).UTC()
		if left := time.Until(expiry); left <= 0 {
			m.log.Warn("webmcp: an origin-trial token has expired; renew it", "origin", trial.Origin, "expiry", expiry)
		} else if left < 30*24*time.Hour {
			m.log.Warn("webmcp: an origin-trial token expires within 30 days; renew it", "origin", trial.Origin, "expiry", expiry)
		}
	}
}
