#pragma once

#include <array>
#include <atomic>
#include <map>

#include "package/compress/streamed_file.hpp"

namespace slipway {

// Compresses and hashes each file once, however many formats contain it. Writers first say what they want. `fill` then
// reads the tree and does all hashing and deflating in parallel. Finally, writers copy the chunks between their own
// headers. Only the largest files are deflated later: see `StreamedFile`.
//
// A large file is cut into chunks that every format shares. Small files compress badly alone, so for tar and cpio they
// are grouped with their headers. Chunk boundaries depend only on the tree, never on the threads or the other formats.
class ChunkStore {
public:
    enum Want : std::uint8_t { sha256 = 1, md5 = 2, deflated = 4 };

    // Without a level, each chunk gets the one that suits it.
    ChunkStore(const Tree& tree, std::optional<int> level);

    void want(const Content& content, Want what);
    // Returns the number to pass to `write_section`.
    std::size_t want(Section section);
    // The spool file is created in `folder`, without a name.
    void fill(const fs::path& folder, int jobs);

    [[nodiscard]] int level() const { return levels_.usual(); }
    // The digests are raw bytes, not hexadecimal.
    [[nodiscard]] std::string_view sha256_of(const Content& content) const;
    [[nodiscard]] std::string_view md5_of(const Content& content) const;
    // Writers may call these two in parallel, and must keep their files open until all have finished.
    // Writes a whole deflate stream, or nothing for an empty file.
    PlainSum write_deflated(const Content& content, Sink& sink) const;
    // Writes open chunks.
    PlainSum write_section(std::size_t section, Sink& sink) const;

private:
    // The position of some deflate blocks in the spool file.
    struct Chunk {
        std::uint64_t offset = 0;
        std::uint32_t size = 0;
        std::uint32_t plain_size = 0;
        std::uint32_t crc = 0;
    };
    class Digester;
    struct Stored {
        std::array<char, 32> sha256{};
        std::array<char, 16> md5{};
        std::uint8_t wants = 0;
        std::uint32_t batch = 0;
        std::size_t first_chunk = 0;
    };
    // The members of a section that make one chunk. A large file can only be the last member, and the chunk has only
    // its header.
    struct Run {
        const Section* section = nullptr;
        std::size_t begin = 0;
        std::size_t end = 0;
        bool is_last = false;
        Chunk chunk;
    };
    // Neighbouring small files, which one task reads once for every format.
    struct Batch {
        std::vector<const Content*> contents;
        std::vector<Run*> runs;
    };
    class BatchFiles;
    using Task = std::function<void()>;

    Stored& stored(const Content& content);
    std::vector<Batch> plan_batches();
    void plan_runs(const Section& section, std::deque<Run>& runs, std::vector<Batch>& batches);
    std::vector<Task> plan_large_files(int jobs);
    void hash_large_file(const Content& content, unsigned wants);
    void pack_chunk(const Content& content, std::size_t number);
    void pack_batch(const Batch& batch);
    void pack_run(Run& run, const BatchFiles& files);
    Chunk spool_open_chunk(std::string_view bytes, int level);
    std::uint64_t spool(std::string_view bytes);
    PlainSum write_chunk(const Chunk& chunk, Sink& sink) const;
    PlainSum write_chunks(const Content& content, Sink& sink) const;

    const Tree* tree_;
    DeflateLevels levels_;
    // A vector would copy itself when a writer adds a generated file.
    std::deque<Stored> stored_;
    std::vector<Chunk> chunks_;
    std::deque<Section> sections_;
    std::deque<std::deque<Run>> runs_;
    std::map<const Content*, std::unique_ptr<StreamedFile>> streamed_;
    std::mutex streaming_turn_;
    std::optional<PendingFile> spool_;
    std::atomic<std::uint64_t> spool_size_ = 0;
};

}  // namespace slipway
