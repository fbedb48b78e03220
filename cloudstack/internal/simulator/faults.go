package simulator

import "terraform-provider-cloudstack/cloudstack/internal/simulator/engine"

type (
	// Fault says which requests go wrong, and how. Pass it to the server's Inject.
	Fault = engine.Fault
	// FaultKind is one way for a request to go wrong.
	FaultKind = engine.FaultKind
	// Request is one API request as it was received.
	Request = engine.Request
)

// The kinds of fault. Package engine describes each of them.
const (
	Throttled          = engine.Throttled
	BadGateway         = engine.BadGateway
	BadGatewayAfter    = engine.BadGatewayAfter
	Unavailable        = engine.Unavailable
	ResetBefore        = engine.ResetBefore
	ResetAfter         = engine.ResetAfter
	CutOff             = engine.CutOff
	UnrelatedBody      = engine.UnrelatedBody
	UnrelatedBodyAfter = engine.UnrelatedBodyAfter
	Stall              = engine.Stall
	FailJob            = engine.FailJob
)
