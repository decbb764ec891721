package main

import (
	"fmt"
	"io"
	"strings"
	"sync"
	"time"
)

// A progress is a line on a terminal that is redrawn as work goes on.
type progress struct {
	w     io.Writer // nil draws nothing
	width int       // of the terminal, or 0

	mu    sync.Mutex
	timer *time.Timer
	drawn int // characters on the line
}

const (
	progressInterval = 100 * time.Millisecond
	progressCells    = 30
)

// show draws a stage of the work until the next call, or end. Its measure is
// called from another goroutine, and gives a negative share if that is unknown.
func (p *progress) show(stage string, measure func() (share float64, rows int64)) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.w == nil {
		return
	}
	var timer *time.Timer
	timer = time.AfterFunc(progressInterval, func() {
		p.mu.Lock()
		defer p.mu.Unlock()
		if p.timer == timer {
			share, rows := measure()
			line := progressLine(stage, share, rows)
			if p.width > 0 { // a line that wraps cannot be redrawn
				line = line[:min(len(line), p.width-1)]
			}
			p.drawn = max(p.drawn, len(line))
			fmt.Fprintf(p.w, "\r%-*s", p.drawn, line)
			timer.Reset(progressInterval)
		}
	})
	p.timer = timer
}

// pause wipes the line, and draws nothing until resume is called.
func (p *progress) pause() (resume func()) {
	p.mu.Lock()
	if p.drawn > 0 {
		fmt.Fprintf(p.w, "\r%*s\r", p.drawn, "")
	}
	p.drawn = 0
	return p.mu.Unlock
}

// end wipes the line, and draws no more.
func (p *progress) end() {
	defer p.pause()()
	p.w, p.timer = nil, nil
}

// showScans shows how far the command's scans have got. Opening a table starts that.
func (s *session) showScans() {
	s.progress.show(s.command.name, func() (float64, int64) { return s.scanShare(), s.scanned.Done.Load() })
}

// scanShare returns -1 before the first scan.
func (s *session) scanShare() float64 {
	total := s.scanned.Total.Load()
	if total == 0 {
		return -1
	}
	return float64(s.scanned.Done.Load()) / float64(total)
}

func progressLine(stage string, share float64, rows int64) string {
	if share >= 0 {
		share = min(share, 1)
		stage += fmt.Sprintf(" [%-*s] %3d%%", progressCells, strings.Repeat("=", int(share*progressCells)), int(share*100))
	}
	if rows > 0 {
		stage += " " + countRows(rows)
	}
	return stage
}
