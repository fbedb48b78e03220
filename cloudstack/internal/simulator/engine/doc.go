// Package engine is the part of the simulator that knows no CloudStack object. It speaks the protocol: HTTP
// ([Listener]), signatures ([Sign]), parameters ([Call]), replies and errors ([Envelope]), jobs ([Submit]) and injected
// faults ([Traffic]). It also keeps the tables and the clock ([Database]) in which a model stores its rows.
package engine
