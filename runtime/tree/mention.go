package tree

// Mention notes that a message names i by its id. The message may be waiting for
// the next Flush, so until then OnRetire is called before that id goes out of use.
func (i *Instance) Mention() {
	if r := i.replica; r != nil && !r.mentioned {
		r.mentioned = true
		i.tree.mentions = append(i.tree.mentions, r)
	}
}

// notifyRetire is called, while the tree is still consistent, before the ids in i's subtree go out of use.
func (i *Instance) notifyRetire() {
	t := i.tree
	if len(t.mentions) == 0 || t.OnRetire == nil {
		return
	}
	for at := range i.subtree() {
		if at.replica != nil && at.replica.mentioned {
			t.OnRetire()
			t.forgetMentions()
			return
		}
	}
}

func (t *Tree) forgetMentions() {
	for _, r := range t.mentions {
		r.mentioned = false
	}
	t.mentions = nil
}
