package fleet

import (
	"sync"
	"time"

	"github.com/tilecast/tilecast/proto/api"
	"github.com/tilecast/tilecast/proto/ctlpb"
)

// rateSamples spans several of an agent's updates, which are not in step with the samples.
const rateSamples = 6

// traffic turns the seats' counters into rates, totals and a day's history.
type traffic struct {
	mu     sync.Mutex
	meters map[seatKey]meter
	// bytesSent and sound add up what all seats have sent while they were sampled.
	bytesSent uint64
	sound     api.SoundStats
	history   history
}

// seatKey goes by the agent, since a node's agents each number their seats from 0.
type seatKey struct {
	agent string
	seat  int
}

// meter holds the latest readings of a seat's counters, for one player and game.
type meter struct {
	player, game string
	readings     []reading
	sound        api.SoundStats
}

type reading struct {
	at    time.Time
	bytes uint64
}

func (t *traffic) sample(now time.Time, agents []ctlpb.LinkedAgent, queue int) {
	t.mu.Lock()
	defer t.mu.Unlock()
	meters, total := make(map[seatKey]meter, len(t.meters)), period{start: now, queue: queue}
	for _, agent := range agents {
		for _, seat := range agent.Seats {
			key := seatKey{agent.ID, seat.Number}
			meter, known := t.meters[key]
			if known {
				meter.readSound(soundOf(seat), &t.sound)
			} else {
				meter.sound = soundOf(seat)
			}
			total.bytes += meter.read(now, seat.Status)
			meters[key] = meter
			if seatState(seat) == api.SeatBusy {
				total.players++
			}
		}
	}
	t.meters = meters
	t.bytesSent += total.bytes
	t.history.add(total)
}

// read returns the bytes since the last reading. A first one gives none: an agent that has dialled
// again brings a count from long before.
func (m *meter) read(now time.Time, status *ctlpb.SeatStatus) (sent uint64) {
	keep := rateSamples - 1
	if !m.follows(status) {
		m.player, m.game, keep = status.GetPlayer(), status.GetGame(), 0
	}
	bytes := status.GetBytesSent()
	if count := len(m.readings); count > 0 {
		last := m.readings[count-1].bytes
		bytes = max(bytes, last)
		sent = bytes - last
	}
	m.readings = append(m.readings[max(0, len(m.readings)-keep):], reading{now, bytes})
	return sent
}

func (m *meter) follows(status *ctlpb.SeatStatus) bool {
	return m.player == status.GetPlayer() && m.game == status.GetGame()
}

// readSound adds what is new in a reading to the total.
func (m *meter) readSound(next api.SoundStats, total *api.SoundStats) {
	if next.PacketsSent < m.sound.PacketsSent {
		// Each connection counts from nothing.
		m.sound = api.SoundStats{}
	}
	// A packet that comes late lowers the player's count of lost ones.
	next.PacketsLost, next.NACKs = max(next.PacketsLost, m.sound.PacketsLost), max(next.NACKs, m.sound.NACKs)
	total.PacketsSent += next.PacketsSent - m.sound.PacketsSent
	total.PacketsLost += next.PacketsLost - m.sound.PacketsLost
	total.NACKs += next.NACKs - m.sound.NACKs
	m.sound = next
}

func soundOf(seat ctlpb.LinkedSeat) api.SoundStats {
	s := seat.Status.GetSound()
	return api.SoundStats{PacketsSent: s.GetPacketsSent(), PacketsLost: s.GetPacketsLost(), NACKs: s.GetNacks(), JitterMS: s.GetJitterMs()}
}

// rate is the bytes a second that a seat has sent lately.
func (t *traffic) rate(agent string, seat ctlpb.LinkedSeat) int {
	t.mu.Lock()
	defer t.mu.Unlock()
	meter := t.meters[seatKey{agent, seat.Number}]
	if seatState(seat) != api.SeatBusy || !meter.follows(seat.Status) || len(meter.readings) < 2 {
		return 0
	}
	first, last := meter.readings[0], meter.readings[len(meter.readings)-1]
	return perSecond(last.bytes-first.bytes, last.at.Sub(first.at))
}

func perSecond(bytes uint64, during time.Duration) int {
	if during <= 0 {
		return 0
	}
	return int(float64(bytes) / during.Seconds())
}
