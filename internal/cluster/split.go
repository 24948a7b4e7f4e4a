package cluster

import (
	"bytes"
	"cmp"
	"context"
	"encoding/gob"
)

// Task does one part of some work, and emits its results in order.
type Task[Value any] func(part Part, emit func(Value) error) error

// Split gives visit the results of a task, in order, wherever that runs. It is
// the one place that chooses. With no Runner the task runs here, as one part.
// Otherwise Split runs the job that describe returns, whose shards must Serve the same task.
func Split[Spec, Value any](ctx context.Context, c Cluster, describe func() (Job[Spec], error), task Task[Value], visit func(Value) error) error {
	if err := c.Check(); err != nil {
		return err
	}
	if c.Runner == "" {
		return task(Part{Count: 1}, visit)
	}
	job, err := describe()
	if err != nil {
		return err
	}
	outputs, err := Run(ctx, c, job)
	if err != nil {
		return err
	}
	return merge(outputs, func(value Value) error { return cmp.Or(ctx.Err(), visit(value)) })
}

// Serve does a shard's part of the task of a Split.
func Serve[Value any](s *Shard, task Task[Value]) error {
	return task(s.Part, func(value Value) error {
		var piece bytes.Buffer
		if err := gob.NewEncoder(&piece).Encode(value); err != nil {
			return err
		}
		return s.Add(piece.Bytes())
	})
}

// merge visits, in order, the values that the shards emitted, and then removes the job.
func merge[Value any](o *Outputs, visit func(Value) error) error {
	defer o.Close()
	err := o.Each(func(piece []byte) error {
		var value Value
		if err := gob.NewDecoder(bytes.NewReader(piece)).Decode(&value); err != nil {
			return err
		}
		return visit(value)
	})
	if err != nil {
		return err
	}
	return o.Remove()
}
