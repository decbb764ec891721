package parallel

// Ordered takes a sequence of jobs through three stages. start fills in the next
// job, or reports that there is none. work runs on any of the workers. finish gets
// the jobs in the order that they started, until it returns false.
//
// start and finish run on the caller's goroutine. The jobs live in slots, whose
// number bounds those in flight, and a slot keeps its contents for the job that
// uses it next. No call of work is running when Ordered returns. A panic in work
// reaches the caller.
func Ordered[J any](slots []J, workers int, start func(*J) bool, work func(*J), finish func(*J) bool) {
	queue := make(chan int, len(slots)) // the slots that wait for a worker
	done := make([]chan struct{}, len(slots))
	for i := range done {
		done[i] = make(chan struct{}, 1)
	}
	run := func(slot int) {
		work(&slots[slot])
		done[slot] <- struct{}{}
	}
	var helpers Group
	newHelper := func() (serve, wake func()) {
		var slot int
		serve = func() {
			for slot = range queue {
				run(slot)
			}
		}
		return serve, func() { done[slot] <- struct{}{} }
	}
	defer func() {
		close(queue)
		for range queue { // nobody wants these any more
		}
		helpers.Wait()
	}()

	started, more := 0, true
	for finished := 0; ; finished++ {
		for more && started < finished+len(slots) {
			slot := started % len(slots)
			more = start(&slots[slot])
			if !more {
				break
			}
			queue <- slot
			started++
			if started < workers {
				helpers.Go(newHelper())
			}
		}
		if finished == started {
			return
		}
		oldest := finished % len(slots)
		helpUntil(done[oldest], queue, run)
		if helpers.Aborted() || !finish(&slots[oldest]) {
			return
		}
	}
}

// helpUntil runs queued jobs until done has a value, which it takes.
func helpUntil(done <-chan struct{}, queue <-chan int, run func(slot int)) {
	for len(done) == 0 {
		select {
		case <-done:
			return
		case slot := <-queue:
			run(slot)
		}
	}
	<-done
}
