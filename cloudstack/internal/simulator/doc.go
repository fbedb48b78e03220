// Package simulator is a stateful model of the CloudStack management API, quirks included, for tests and the demo.
// Conversations recorded from a real server, in testdata/transcripts, hold it to the original.
//
// This package is the model: the objects, the commands, and who may call them. Package engine holds the protocol, the
// tables, the jobs and the faults. vocabulary.go gives short names to the parts of it that handlers use most.
//
// # Adding a family
//
// Declare a [family] in a file of its own and add one line to families.go. Besides commands, it can bring settings, a
// starting inventory, and hooks for resource limits, clean-up and tags. configurations.go is a small example.
//
//	var widgetFamily = family{commands: []command{syncCommand("listWidgets", anyone, listWidgets)}}
//
//	type widget struct {
//		record // ID, Num, Created, and Removed for a soft delete
//		owner  // its account or project
//		name string
//	}
//
//	func listWidgets(c *call, p struct {
//		scopeParams
//		ID   *widget // an ID parameter arrives as its row; see engine.Call.Bind for all types and tags
//		Name *string
//	}) (reply, error) {
//		visible, err := c.scope(p.scopeParams, p.ID != nil)
//		if err != nil {
//			return reply{}, err
//		}
//		rows := narrow(c, p.ID, func(w *widget) bool { return visible(w.account) && nameIs(p.Name, w.name) })
//		return page(c, "widget", rows, c.widgetReply), nil
//	}
//
// Tables need no declaration: see [insert], [where], [first], [find] and [erase]. Asynchronous commands use
// [jobCommand], or [asyncCommand] when they have a first phase. Answer with [one], [page] or [success], and
// refuse with [invalid], [internal], [denied] or [failure]. Handlers, jobs and hooks run one at a time, under the
// server's lock. Read the time from [engine.Database.Now] and delay work with [engine.Database.After],
// which a call and a server both have. Every file in testdata/transcripts is replayed by TestTranscripts.
package simulator
