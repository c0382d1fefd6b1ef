package site

import (
	"fmt"
	"math"
	"slices"
	"strings"
	"time"

	"github.com/samber/lo"

	"github.com/rung-ladder/rung/soma/client"
)

// A scale maps the values that it has been shown onto 0 to 100.
type scale struct{ low, high float64 }

func newScale() scale { return scale{math.Inf(1), math.Inf(-1)} }

func (s *scale) include(values ...float64) {
	s.low, s.high = min(s.low, slices.Min(values)), max(s.high, slices.Max(values))
}

func (s scale) at(value float64) float64 {
	if s.high <= s.low {
		return 50
	}
	return math.Round(10_000*(value-s.low)/(s.high-s.low)) / 100
}

// round widens the scale to round values about four steps apart, and returns those steps.
func (s *scale) round() []float64 {
	rough := max(s.high-s.low, 1) / 4
	step := math.Pow(10, math.Floor(math.Log10(rough)))
	for _, factor := range []float64{2, 2.5, 2} {
		if step < rough {
			step *= factor
		}
	}
	first, last := math.Floor(s.low/step), math.Floor(s.high/step)+1
	s.low, s.high = first*step, last*step
	var steps []float64
	for i := first; i <= last; i++ {
		steps = append(steps, i*step)
	}
	return steps
}

// A standing is a row of a table, with its skill's interval placed among the others'.
type standing struct {
	client.Standing
	Low, High     float64 // mu less and plus two sigma.
	From, Mid, To float64 // The same and mu, as percentages of the column.
}

func withIntervals(entries []client.Standing) []standing {
	rows, skill := make([]standing, len(entries)), newScale()
	for i, entry := range entries {
		rows[i] = standing{Standing: entry, Low: entry.Mu - 2*entry.Sigma, High: entry.Mu + 2*entry.Sigma}
		skill.include(rows[i].Low, rows[i].High)
	}
	for i, row := range rows {
		rows[i].From, rows[i].Mid, rows[i].To = skill.at(row.Low), skill.at(row.Mu), skill.at(row.High)
	}
	return rows
}

// sparkline returns the points of a polyline in a square of 100.
func sparkline(values []float64) string {
	if len(values) < 2 {
		return ""
	}
	across, up := scale{0, float64(len(values) - 1)}, newScale()
	up.include(values...)
	middle := (up.low + up.high) / 2
	up.include(middle-0.5, middle+0.5) // A settled rating looks flat.
	points := lo.Map(values, func(value float64, i int) string { return point(across.at(float64(i)), up.at(value)) })
	return strings.Join(points, " ")
}

func point(across, up float64) string { return fmt.Sprintf("%.1f,%.1f", across, 100-up) }

// A chart is ratings over time, laid out in a square of 100.
type chart struct {
	Lines      []chartLine
	Ticks      []chartTick
	Start, End time.Time
}

type chartLine struct {
	client.Series
	Path string
	// Skill and Band are mu and two sigma around it.
	Skill, Band string
}

type chartTick struct {
	Label string
	Y     float64
}

// chartLines is as many lines as have colours of their own.
const chartLines = 8

// newChart returns nil if there is nothing to draw yet.
func newChart(series []client.Series, withSkill bool) *chart {
	series = slices.DeleteFunc(series, func(s client.Series) bool { return len(s.Points) < 2 })
	if len(series) == 0 {
		return nil
	}
	series = series[:min(len(series), chartLines)]
	across, up := newScale(), newScale()
	for _, line := range series {
		for _, p := range line.Points {
			across.include(float64(p.At.UnixMilli()))
			up.include(p.Rating)
			if withSkill {
				up.include(p.Mu + 2*p.Sigma)
			}
		}
	}
	c := &chart{Start: time.UnixMilli(int64(across.low)), End: time.UnixMilli(int64(across.high))}
	c.Ticks = lo.Map(up.round(), func(value float64, _ int) chartTick { return chartTick{fmt.Sprintf("%.6g", value), 100 - up.at(value)} })
	for _, line := range series {
		trace := func(value func(client.Point) float64) []string {
			return lo.Map(line.Points, func(p client.Point, _ int) string {
				return point(across.at(float64(p.At.UnixMilli())), up.at(value(p)))
			})
		}
		drawn := chartLine{Series: line, Path: strings.Join(trace(func(p client.Point) float64 { return p.Rating }), " ")}
		if withSkill {
			below := trace(func(p client.Point) float64 { return p.Mu - 2*p.Sigma })
			slices.Reverse(below)
			drawn.Band = strings.Join(append(trace(func(p client.Point) float64 { return p.Mu + 2*p.Sigma }), below...), " ")
			drawn.Skill = strings.Join(trace(func(p client.Point) float64 { return p.Mu }), " ")
		}
		c.Lines = append(c.Lines, drawn)
	}
	return c
}
