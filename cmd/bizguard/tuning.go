package main

import "runtime"

// headroom is never touched, so it takes no memory. The collector counts it as live, and so first runs once about this
// much has been allocated: most checks end sooner, and a cold index collects half as often.
var headroom []byte

func tuneRuntime() {
	headroom = make([]byte, 48<<20)
	// While no processor is idle, the scheduler takes one from every call into the parser, and then polls for the next.
	runtime.GOMAXPROCS(runtime.GOMAXPROCS(0) + 1)
}
