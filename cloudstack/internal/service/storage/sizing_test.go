package storage

import (
	"testing"

	"github.com/apache/cloudstack-go/v2/cloudstack"
	"github.com/stretchr/testify/assert"
)

func TestSizingSteps(t *testing.T) {
	custom := &cloudstack.DiskOffering{Id: "custom", Iscustomized: true}
	fixed := &cloudstack.DiskOffering{Id: "fixed", Disksize: 20}
	strict := &cloudstack.DiskOffering{Id: "strict", Disksize: 20, Disksizestrictness: true}
	for name, c := range map[string]struct {
		sizing
		want    []step
		refusal string
	}{
		"no change":               {sizing: sizing{size: 5, current: 5}},
		"grow":                    {sizing: sizing{size: 6, current: 5}, want: []step{{"", 6}}},
		"grow on strict":          {sizing: sizing{kept: strict, size: 30, current: 20}, refusal: "is strict"},
		"grow on fixed":           {sizing: sizing{kept: fixed, size: 30, current: 20}, want: []step{{"", 30}}},
		"shrink":                  {sizing: sizing{size: 4, current: 5}, refusal: "from 5 to 4 GiB"},
		"shrink, allowed":         {sizing: sizing{size: 4, current: 5, shrinkOK: true}, want: []step{{"", 4}}},
		"new custom":              {sizing: sizing{offering: custom, size: 3}, want: []step{{"custom", 3}}},
		"new custom without size": {sizing: sizing{offering: custom}, refusal: "size is missing"},
		"to custom keeps size":    {sizing: sizing{offering: custom, current: 5}, want: []step{{"custom", 5}}},
		"fixed":                   {sizing: sizing{offering: fixed}, want: []step{{"fixed", 0}}},
		"fixed at its size":       {sizing: sizing{offering: strict, size: 20}, want: []step{{"strict", 0}}},
		"past fixed":              {sizing: sizing{offering: fixed, size: 30, current: 5}, want: []step{{"fixed", 0}, {"", 30}}},
		"past strict":             {sizing: sizing{offering: strict, size: 30}, refusal: "gives 20 GiB"},
		"below fixed":             {sizing: sizing{offering: fixed, size: 10}, refusal: "gives 20 GiB"},
		"to a smaller fixed":      {sizing: sizing{offering: fixed, current: 30}, refusal: "from 30 to 20 GiB"},
		"through a smaller fixed": {sizing: sizing{offering: fixed, size: 30, current: 30, shrinkOK: true}, refusal: "would cut"},
	} {
		steps, err := c.steps()
		if c.refusal != "" {
			assert.ErrorContains(t, err, c.refusal, name)
		} else if assert.NoError(t, err, name) {
			assert.Equal(t, c.want, steps, name)
		}
	}
}
