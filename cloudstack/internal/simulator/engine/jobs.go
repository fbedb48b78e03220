package engine

import (
	"cmp"
	"encoding/json"
	"time"
)

// Values of jobstatus.
const (
	JobPending = iota
	JobSucceeded
	JobFailed
)

// JobRetention is how long a finished job can be queried.
const JobRetention = 24 * time.Hour

// Work is what the first phase of an asynchronous command leaves to its job.
type Work struct {
	// ID is the object that the first phase created. It is returned beside the job's ID.
	ID string
	// InstanceType and InstanceID name the type and the ID of the job's object. InstanceID defaults to ID.
	InstanceType, InstanceID string
	// Run is the job's body. Other requests may have run since the first phase.
	Run func() (Reply, error)
	// Abort, if set, runs in place of Run when a fault fails the job. It leaves what a failed job leaves.
	Abort func()
}

// Failing returns the same work with a job that fails as if the server had broken down.
func (w Work) Failing() Work {
	w.Run = func() (Reply, error) {
		if w.Abort != nil {
			w.Abort()
		}
		return Reply{}, Internal("Command failed due to Internal Server Error")
	}
	return w
}

// A Job is the progress and the result of an asynchronous command.
type Job struct {
	Record
	Class                    string
	InstanceType, InstanceID string
	Status, ResultCode       int
	Result                   json.RawMessage
	Completed                time.Time
}

func (j *Job) job() *Job { return j }

// A JobRow is a pointer to a struct that embeds [Job].
type JobRow interface {
	comparable
	Entity
	job() *Job
}

// Submit stores a job, schedules its work to run after the delay, and answers with the job's ID.
func Submit[J JobRow](c *Call, row J, w Work, delay time.Duration) (Reply, error) {
	// The server looks at customjobid only now, so a refused one leaves behind what the first phase made.
	var none J
	id, custom := c.Params["customjobid"]
	switch {
	case custom && !uuidPattern.MatchString(id):
		return Reply{}, Invalid("UUID: %s doesn't follow the UUID format", id)
	case custom && Find[J](c.db, id) != none:
		return Reply{}, Failure(CodeInternal, "Entity already exists ")
	}
	job := row.job()
	job.ID, job.InstanceType, job.InstanceID = id, w.InstanceType, cmp.Or(w.InstanceID, w.ID)
	Insert(c.db, row)
	c.JobID = job.ID
	c.db.After(delay, func() {
		job.finish(w.Run())
		job.Completed = c.db.Now()
		c.db.After(JobRetention, func() { Erase(c.db, row) })
	})
	return Flat(struct {
		ID    string `json:"id,omitempty"`
		JobID string `json:"jobid"`
	}{w.ID, job.ID}), nil
}

func (j *Job) finish(result Reply, err error) {
	j.Status = JobSucceeded
	if err != nil {
		e := AsError(err)
		if e.Cause != CauseInvalid && e.Cause != CauseAPI {
			e.Code = CodeInternal
		}
		j.Status, j.ResultCode = JobFailed, e.Code
		result = Flat(errorReply{Code: e.Code, Text: e.Text})
	}
	j.Result = encode(result)
}
