package storage

import (
	"testing"

	"github.com/apache/cloudstack-go/v2/cloudstack"
	"github.com/stretchr/testify/assert"
)

func TestSizingSteps(t *testing.T) {
	custom := &cloudstack.DiskOffering{Iscustomized: true}
	fixed := &cloudstack.DiskOffering{Disksize: 20}
	strict := &cloudstack.DiskOffering{Disksize: 20, Disksizestrictness: true}
	tagged := &cloudstack.DiskOffering{Disksize: 20, Tags: "nvme"}
	local := &cloudstack.DiskOffering{Disksize: 20, Storagetype: "local"}
	encrypted := &cloudstack.DiskOffering{Disksize: 20, Encrypt: true}
	for name, c := range map[string]struct {
		sizing
		want    []step
		refusal string
	}{
		"no change":       {sizing: sizing{size: 5, current: 5}},
		"grow":            {sizing: sizing{size: 6, current: 5}, want: []step{{size: 6}}},
		"grow on strict":  {sizing: sizing{from: strict, size: 30, current: 20}, refusal: "is strict"},
		"grow on fixed":   {sizing: sizing{from: fixed, size: 30, current: 20}, want: []step{{size: 30}}},
		"grow within":     {sizing: sizing{size: 12, current: 10, allocated: 16}},
		"shrink":          {sizing: sizing{size: 4, current: 5}, refusal: "To keep the data, set size = 5"},
		"shrink, allowed": {sizing: sizing{size: 4, current: 5, shrinkOK: true}, want: []step{{size: 4}}},
		"new custom":      {sizing: sizing{to: custom, size: 3}, want: []step{{custom, 3, false}}},
		"new, no size":    {sizing: sizing{to: custom}, refusal: "size is missing"},
		"to custom":       {sizing: sizing{from: fixed, to: custom, current: 5}, want: []step{{custom, 5, false}}},
		"rounded to custom": {
			sizing: sizing{from: fixed, to: custom, size: 10, current: 10, allocated: 16},
			want:   []step{{custom, 16, false}},
		},
		"new fixed":         {sizing: sizing{to: fixed}, want: []step{{fixed, 20, false}}},
		"fixed at its size": {sizing: sizing{to: strict, size: 20}, want: []step{{strict, 20, false}}},
		"past fixed": {
			sizing: sizing{from: custom, to: fixed, size: 30, current: 5}, want: []step{{fixed, 20, false}, {size: 30}},
		},
		"past strict":        {sizing: sizing{to: strict, size: 30}, refusal: "gives 20 GiB"},
		"below fixed":        {sizing: sizing{to: fixed, size: 10}, refusal: "gives 20 GiB"},
		"to a smaller fixed": {sizing: sizing{from: custom, to: fixed, current: 30}, refusal: "has at least 30 GiB"},
		"through a smaller fixed": {
			sizing: sizing{from: custom, to: fixed, size: 30, current: 30, shrinkOK: true}, refusal: "would cut",
		},
		"to other tags":   {sizing: sizing{from: fixed, to: tagged, current: 20}, want: []step{{tagged, 20, true}}},
		"to local":        {sizing: sizing{from: fixed, to: local, current: 20}, want: []step{{local, 20, true}}},
		"from unseen":     {sizing: sizing{to: fixed, current: 20}, want: []step{{fixed, 20, true}}},
		"to strict":       {sizing: sizing{from: fixed, to: strict, current: 20}, refusal: "disk_size_strictness"},
		"encrypt":         {sizing: sizing{from: fixed, to: encrypted, current: 20}, refusal: "cannot encrypt"},
		"decrypt":         {sizing: sizing{from: encrypted, to: fixed, current: 20}, refusal: "or decrypt"},
		"encrypt, unseen": {sizing: sizing{to: encrypted, current: 20}, refusal: "cannot see whether"},
	} {
		steps, err := c.steps()
		if c.refusal != "" {
			assert.ErrorContains(t, err, c.refusal, name)
		} else if assert.NoError(t, err, name) {
			assert.Equal(t, c.want, steps, name)
		}
	}
}
