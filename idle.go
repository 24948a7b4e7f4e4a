package stele

// FreeIdleMemory gives up the search memory that the model keeps between
// translations, which is as large as its hardest sentences needed.
func (m *Model) FreeIdleMemory() {
	m.idleMutex.Lock()
	defer m.idleMutex.Unlock()
	m.idle = nil
}
