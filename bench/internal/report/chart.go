package report

import (
	"fmt"
	"html"
	"math"
	"strings"
)

// The layout of the chart, in pixels.
const (
	chartWidth = 1000
	margin     = 24
	plotLeft   = 460
	plotRight  = 860
	plotTop    = 84
	rowHeight  = 42
	barHeight  = 18
)

const (
	ink       = "#1f2328"
	faint     = "#656d76"
	gridColor = "#e1e4e8"
	winColor  = "#2b7bba"
	lossColor = "#d9730d"
)

// A bar is a headline row, as how many times better the subject is.
type bar struct {
	Row
	verdict
	gain, goal float64
}

// Chart returns an SVG of the headline rows that have a rival, or "" if there
// are none. The scale is logarithmic, so a loss is as long as the same gain.
func Chart(rows []Row, subtitle string) string {
	var bars []bar
	low, high := -1.0, 1.0 // powers of two
	for _, r := range rows {
		if v, ok := r.judge(); ok && r.Headline && v.rival != "" {
			b := bar{r, v, v.ratio, r.Target.bound}
			if !r.Target.speedup {
				b.gain, b.goal = 1/b.gain, 1/b.goal
			}
			if r.Target == NoTarget {
				b.goal = 1
			}
			low = min(low, math.Floor(math.Log2(min(b.gain, b.goal))))
			high = max(high, math.Ceil(math.Log2(max(b.gain, b.goal))))
			bars = append(bars, b)
		}
	}
	if len(bars) == 0 {
		return ""
	}
	c := canvas{low: low, high: high}
	bottom := plotTop + rowHeight*len(bars)
	fmt.Fprintf(&c, `<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 %d %d" width="%[1]d" height="%[2]d" `+
		`font-family="Helvetica, Arial, sans-serif">`+"\n", chartWidth, bottom+44)
	c.rect(0, 0, chartWidth, bottom+44, "#fff")
	c.text(margin, 34, 18, "start", ink, "voxeldb beside the alternatives")
	c.text(margin, 54, 12, "start", faint, subtitle)
	for power := low; power <= high; power++ {
		x, color := c.x(math.Exp2(power)), gridColor
		if power == 0 {
			color = faint
		}
		c.rect(x-0.5, plotTop, 1, bottom-plotTop, color)
		c.text(x, plotTop-6, 11, "middle", faint, fmt.Sprintf("%g×", math.Exp2(math.Abs(power))))
	}
	for i, b := range bars {
		c.bar(b, plotTop+rowHeight*i+rowHeight/2)
	}
	c.text(c.x(1)-8, bottom+22, 12, "end", lossColor, "← voxeldb is worse")
	c.text(c.x(1)+8, bottom+22, 12, "start", winColor, "voxeldb is better →")
	c.text(margin, bottom+22, 12, "start", faint, "Logarithmic scale. A black mark is the target.")
	c.WriteString("</svg>\n")
	return c.String()
}

// A canvas is SVG text with an axis from 2^low to 2^high.
type canvas struct {
	strings.Builder
	low, high float64
}

func (c *canvas) x(gain float64) float64 {
	return plotLeft + (plotRight-plotLeft)*(math.Log2(gain)-c.low)/(c.high-c.low)
}

func (c *canvas) bar(b bar, middle int) {
	color, words := winColor, map[Unit]string{Seconds: "faster", Bytes: "smaller"}
	if b.gain < 1 {
		color, words = lossColor, map[Unit]string{Seconds: "slower", Bytes: "larger"}
	}
	c.text(margin, middle-2, 13, "start", ink, b.Title)
	c.text(margin, middle+13, 11, "start", faint, "against "+b.rival)
	c.rect(min(c.x(1), c.x(b.gain)), middle-barHeight/2, math.Abs(c.x(b.gain)-c.x(1)), barHeight, color)
	result := "target missed"
	if b.met {
		result = "target met"
	}
	c.text(chartWidth-margin, middle-2, 13, "end", color, digits(max(b.gain, 1/b.gain))+"× "+words[b.Unit])
	if b.Target != NoTarget {
		c.rect(c.x(b.goal)-1, middle-barHeight/2-4, 2, barHeight+8, ink)
		c.text(chartWidth-margin, middle+13, 11, "end", faint, result)
	}
}

func (c *canvas) rect(x float64, y int, width float64, height int, color string) {
	fmt.Fprintf(c, `<rect x="%.1f" y="%d" width="%.1f" height="%d" fill="%s"/>`+"\n", x, y, width, height, color)
}

func (c *canvas) text(x float64, y, size int, anchor, color, s string) {
	fmt.Fprintf(c, `<text x="%.1f" y="%d" font-size="%d" text-anchor="%s" fill="%s">%s</text>`+"\n",
		x, y, size, anchor, color, html.EscapeString(s))
}
