package engine

import (
	"net/url"
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestTheRequestLogDropsTheOldest(t *testing.T) {
	var traffic Traffic
	traffic.admit(url.Values{"command": {"oldest"}}, false)
	for range maxRequests {
		traffic.admit(nil, false)
	}
	requests := traffic.Requests()
	assert.Len(t, requests, maxRequests)
	assert.Empty(t, requests[0].Command)
}
