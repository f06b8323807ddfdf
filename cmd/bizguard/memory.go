package main

// headroom is never touched, so it takes no memory. The collector counts it as live, and so first runs once about this
// much has been allocated: most checks end sooner, and a cold index collects half as often.
var headroom []byte

func spareTheCollector() { headroom = make([]byte, 64<<20) }
