// Command bench times the library beside its peers in one run. Contenders take
// turns, and each figure is a median, because only ratios mean much on a shared machine.
//
//	go run ./test/bench [-rounds 9] [-profile cpu.prof [-row 0]] [pattern]
package main

import (
	"flag"
	"fmt"
	"log"
	"os"
	"regexp"
	"runtime"
	"runtime/pprof"
	"slices"
	"time"

	"github.com/echo-webmcp/echo-webmcp/internal/view"
)

// A contender is one way to do a job once.
type contender struct {
	name string
	run  func()
}

var (
	rounds  = flag.Int("rounds", 9, "turns for each contender")
	turn    = flag.Duration("turn", 60*time.Millisecond, "length of a turn")
	profile = flag.String("profile", "", "write a CPU profile of one row's turns alone")
	row     = flag.Int("row", 0, "the row to profile")
	wanted  *regexp.Regexp
)

func main() {
	flag.Parse()
	wanted = regexp.MustCompile(flag.Arg(0))
	if *profile != "" {
		check(pprof.StartCPUProfile(must(os.Create(*profile))))
		defer pprof.StopCPUProfile()
	}
	fmt.Printf("%s %s/%s, %d cores. The ratio is a row's time over that of the first row.\n", runtime.Version(), runtime.GOOS, runtime.GOARCH, runtime.NumCPU())
	defer tb.close()
	decoding()
	calling()
	rewriting()
	serving()
	features()
	growth()
	refusals()
	inBrowser()
	sizes()
}

// withTemplates names a contender that pays for the templates package in a race that is without it.
const withTemplates = "echo-webmcp in an app that imports templates"

// race times the contenders that build returns, the first of which is the library. Importing
// the shop has imported templates, which every request pays for, so that is switched off.
func race(title string, build func() []contender) { timeAll(title, false, build) }

func raceWithTemplates(title string, build func() []contender) { timeAll(title, true, build) }

func timeAll(title string, templates bool, build func() []contender) {
	enter := func(c contender) { view.Wanted.Store(templates || c.name == withTemplates) }
	if !wanted.MatchString(title) {
		return
	}
	view.Wanted.Store(templates)
	contenders := build()
	if *profile != "" {
		contenders = contenders[*row : *row+1]
	}
	times := make([][]float64, len(contenders))
	allocations, bytes := make([]float64, len(contenders)), make([]float64, len(contenders))
	counts := make([]int, len(contenders))
	for i, c := range contenders {
		enter(c)
		for start := time.Now(); time.Since(start) < *turn; counts[i]++ {
			c.run()
		}
	}
	for round := range *rounds {
		for place := range contenders {
			i := (round + place) % len(contenders) // nobody always goes first
			c := contenders[i]
			var before, after runtime.MemStats
			enter(c)
			runtime.GC()
			c.run() // refills the pools
			runtime.ReadMemStats(&before)
			start := time.Now()
			for range counts[i] {
				c.run()
			}
			times[i] = append(times[i], float64(time.Since(start))/float64(counts[i]))
			runtime.ReadMemStats(&after)
			allocations[i] = float64(after.Mallocs-before.Mallocs) / float64(counts[i])
			bytes[i] = float64(after.TotalAlloc-before.TotalAlloc) / float64(counts[i])
		}
	}
	fmt.Printf("\n%s\n", title)
	for i, c := range contenders {
		ratios := make([]float64, *rounds)
		for round := range ratios {
			ratios[round] = times[i][round] / times[0][round]
		}
		fmt.Printf("  %-48s %12s %9.0f allocs %10.0f B %8.2fx\n", c.name, duration(median(times[i])), allocations[i], bytes[i], median(ratios))
	}
}

func median(values []float64) float64 { return slices.Sorted(slices.Values(values))[len(values)/2] }

func duration(ns float64) string {
	switch {
	case ns < 1e3:
		return fmt.Sprintf("%.0f ns", ns)
	case ns < 1e6:
		return fmt.Sprintf("%.2f µs", ns/1e3)
	}
	return fmt.Sprintf("%.2f ms", ns/1e6)
}

func check(err error) {
	if err != nil {
		log.Fatal(err)
	}
}

func must[T any](value T, err error) T {
	check(err)
	return value
}
