// The channels through which an SPU reaches its memory flow controller (MFC), and the MFC's commands.
#pragma once

namespace tilewright::spu {

namespace channel {
inline constexpr int signal_1 = 3; ///< Reading waits for a signal, and clears it. Senders' bits are ORed.
inline constexpr int signal_2 = 4;
inline constexpr int read_tag_mask = 12;
inline constexpr int local_address = 16;
inline constexpr int address_high = 17;
inline constexpr int address_low = 18; ///< For a list: where the list lies in the local store.
inline constexpr int size = 19;        ///< For a list: its own size in bytes.
inline constexpr int tag = 20;
inline constexpr int command = 21;
inline constexpr int tag_mask = 22;
inline constexpr int tag_update = 23; ///< Takes one of the mfc::update_ values.
inline constexpr int tag_status = 24;
inline constexpr int atomic_status = 27; ///< Must be read after each atomic command.
} // namespace channel

namespace mfc {
inline constexpr int put = 0x20;
inline constexpr int get = 0x40;
inline constexpr int send_signal = 0xa0; ///< Four bytes, from byte 12 of a quadword.

// Added to put or get. The first two also go with send_signal.
inline constexpr int with_barrier = 1;
inline constexpr int with_fence = 2;
inline constexpr int with_list = 4;

// These order the commands of all tags.
inline constexpr int barrier = 0xc0;
inline constexpr int eieio = 0xc8;
inline constexpr int sync = 0xcc;

// Atomic commands move one aligned line.
inline constexpr int getllar = 0xd0;
inline constexpr int putllc = 0xb4;
inline constexpr int putlluc = 0xb0;

// What channel::atomic_status gives. A putllc that succeeds gives 0.
inline constexpr int putllc_failed = 1;
inline constexpr int putlluc_done = 2;
inline constexpr int getllar_done = 4;

inline constexpr int update_now = 0;
inline constexpr int update_any = 1;
inline constexpr int update_all = 2;

inline constexpr int line_bytes = 128;
inline constexpr int largest_transfer = 16384;
inline constexpr int longest_list = 2048;
inline constexpr int queue_depth = 16;
inline constexpr int tag_count = 32;
} // namespace mfc

/// A program ends with `stop` and this signal, plus a status from 0 to 255. Only status 0 is success.
inline constexpr int exit_signal = 0x2000;

} // namespace tilewright::spu
