package webmcp

import (
	"slices"
	"strings"

	"github.com/labstack/echo/v4"
)

// An Inspector is a panel on every page that shows its tools and calls them, in
// any browser. It reveals every tool's name and why it is withheld.
type Inspector struct {
	// Allow says who gets it. The default is requests that come straight from this machine.
	Allow func(echo.Context) bool
	// Scenarios are offered as buttons.
	Scenarios []Scenario
}

// A Scenario is a series of calls that the inspector makes at one click.
type Scenario struct {
	Name  string `json:"name"`
	Steps []Step `json:"steps"`
}

// A Step is one call of a [Scenario].
type Step struct {
	Tool  string         `json:"tool"`
	Input map[string]any `json:"input"`
}

func (i *Inspector) allows(c echo.Context) bool {
	if i == nil {
		return false
	}
	if i.Allow != nil {
		return i.Allow(c)
	}
	// A proxy on this machine makes every visitor look local, but for these headers and the host.
	r := c.Request()
	return isLoopback(r.RemoteAddr) && isLoopback(r.Host) && len(r.Header["X-Forwarded-For"])+len(r.Header["Forwarded"])+len(r.Header["X-Real-Ip"]) == 0
}

type inspection struct {
	// Withheld gives the reason for each tool that is not on offer unless its form is on the page.
	Withheld  map[string]string `json:"withheld"`
	Lint      []Finding         `json:"lint"`
	Scenarios []Scenario        `json:"scenarios"`
}

func (p *page) inspection() inspection {
	report := inspection{Withheld: map[string]string{}, Lint: p.m.findings, Scenarios: p.m.config.Inspector.Scenarios}
	for _, t := range p.m.tools {
		_, offered := p.offerOf(t)
		switch {
		case t.Pages != nil && !offered && !slices.Contains(p.listed, t):
			report.Withheld[t.Name] = "its Pages are " + strings.Join(t.Pages, ", ")
		case p.withheld(t) != "":
			report.Withheld[t.Name] = p.withheld(t)
		case t.Pages == nil || t.needsForm():
			report.Withheld[t.Name] = "the page has no form that sends to " + t.route.String()
		default:
			report.Withheld[t.Name] = "the server has withdrawn it since the page loaded"
		}
	}
	return report
}
