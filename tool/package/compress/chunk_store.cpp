#include "package/compress/chunk_store.hpp"

#include "package/compress/deflate.hpp"
#include "support/error.hpp"
#include "support/hashing/hash.hpp"
#include "support/parallel.hpp"

namespace slipway {
namespace {

// Changing any of these changes the bytes of every package.
constexpr int usual_deflate_level = 6;
// A small file that is compressed on its own gains little from a higher level.
constexpr int small_file_level = 5;
constexpr std::size_t chunk_size = std::size_t{1} << 20U;
constexpr std::size_t large_file_size = std::size_t{32} << 10U;
constexpr std::size_t header_allowance = 512;

bool is_large(const Content* content) { return content != nullptr && content->size >= large_file_size; }

std::size_t chunk_count(const Content& content) { return (content.size + chunk_size - 1) / chunk_size; }

std::size_t weight_in_chunk(const Content* content) {
    return header_allowance + (content == nullptr || is_large(content) ? 0 : content->size);
}

// Compared with level 5, level 6 makes text 4% smaller but machine code less than 1% smaller. On machine code, level 4
// is a fifth faster than 5 and 2% larger. There is no level between them, so chunks alternate between the two.
int level_for_chunk(std::string_view bytes, std::size_t number) {
    const bool is_text = bytes.find('\0') == std::string_view::npos;
    return is_text ? usual_deflate_level : 5 - static_cast<int>(number % 2);
}

template <std::size_t size>
void keep_digest(Hash& hash, std::array<char, size>& into) {
    hash.raw().copy(into.data(), size);
}

}  // namespace

class ChunkStore::BatchFiles {
public:
    explicit BatchFiles(const Batch& batch) : contents_{&batch.contents} {
        thread_local std::string buffer;
        buffer.resize(chunk_size + large_file_size);
        char* next = buffer.data();
        for (const Content* content : batch.contents) {
            ContentReader{*content}.read(0, next, content->size);
            bytes_.emplace_back(next, content->size);
            next += content->size;
        }
    }

    [[nodiscard]] std::string_view at(std::size_t position) const { return bytes_[position]; }

    void append_to(std::string& out, const Content& content) const {
        const auto found = std::ranges::lower_bound(*contents_, content.index, {}, &Content::index);
        if (found != contents_->end() && *found == &content) {
            out += at(static_cast<std::size_t>(found - contents_->begin()));
        } else {
            ContentReader{content}.read([&](std::string_view block) { out += block; });
        }
    }

private:
    const std::vector<const Content*>* contents_;
    std::vector<std::string_view> bytes_;
};

ChunkStore::ChunkStore(const Tree& tree, std::optional<int> level) : tree_{&tree}, level_{level} {}

int ChunkStore::level() const { return level_.value_or(usual_deflate_level); }

ChunkStore::Stored& ChunkStore::stored(const Content& content) {
    stored_.resize(tree_->contents().size());
    return stored_[content.index];
}

void ChunkStore::want(const Content& content, Want what) { stored(content).wants |= what; }

std::size_t ChunkStore::want(Section section) {
    for (std::size_t number = 0; number < sections_.size(); ++number) {
        if (sections_[number].key == section.key && sections_[number].members == section.members) return number;
    }
    for (const Member& member : section.members) {
        if (is_large(member.content())) want(*member.content(), deflated);
    }
    sections_.push_back(std::move(section));
    return sections_.size() - 1;
}

void ChunkStore::fill(const fs::path& folder, int jobs) {
    spool_.emplace(folder / "spool");
    std::vector<Batch> batches = plan_batches();
    for (const Section& section : sections_) plan_runs(section, runs_.emplace_back(), batches);
    std::vector<Task> tasks = plan_large_files();
    for (const Batch& batch : batches) tasks.emplace_back([&] { pack_batch(batch); });
    parallel_for(tasks.size(), jobs, [&](std::size_t index) { tasks[index](); });
}

std::vector<ChunkStore::Batch> ChunkStore::plan_batches() {
    std::vector<Batch> batches(1);
    std::size_t weight = 0;
    for (const Content& content : tree_->contents()) {
        if (weight >= chunk_size) {
            batches.emplace_back();
            weight = 0;
        }
        weight += weight_in_chunk(&content);
        Stored& file = stored(content);
        file.batch = static_cast<std::uint32_t>(batches.size() - 1);
        file.first_chunk = chunks_.size();
        if ((file.wants & deflated) != 0) chunks_.resize(chunks_.size() + chunk_count(content));
        if (file.wants != 0 && !is_large(&content)) batches.back().contents.push_back(&content);
    }
    return batches;
}

void ChunkStore::plan_runs(const Section& section, std::deque<Run>& runs, std::vector<Batch>& batches) {
    std::size_t begin = 0;
    std::size_t weight = 0;
    std::optional<std::uint32_t> batch;
    const auto end_run = [&](std::size_t end) {
        runs.push_back({.section = &section, .begin = std::exchange(begin, end), .end = end});
        Batch& owner = batch ? batches[*batch] : batches.emplace_back();
        owner.runs.push_back(&runs.back());
        batch.reset();
        weight = 0;
    };
    for (std::size_t i = 0; i < section.members.size(); ++i) {
        const Content* content = section.members[i].content();
        // Which files are generated depends on the other formats, so their batches must not move a chunk boundary.
        const bool has_batch = content != nullptr && !tree_->was_added(*content);
        if (weight >= 2 * chunk_size || (has_batch && batch && *batch != stored(*content).batch)) end_run(i);
        if (has_batch) batch = stored(*content).batch;
        weight += weight_in_chunk(content);
        if (is_large(content)) end_run(i + 1);
    }
    end_run(section.members.size());
    runs.back().is_last = true;
}

// One hash cannot be split among threads, so the largest files are hashed first.
std::vector<ChunkStore::Task> ChunkStore::plan_large_files() {
    std::multimap<std::uint64_t, const Content*, std::greater<>> large;
    for (const Content& content : tree_->contents()) {
        if (is_large(&content)) large.emplace(content.size, &content);
    }
    std::vector<Task> tasks;
    for (const auto& [size, content] : large) {
        Stored& file = stored(*content);
        const auto hash_task = [content = content](HashKind kind, auto& digest) {
            return [content, kind, &digest] {
                Hash hash{kind};
                ContentReader{*content}.read([&](std::string_view block) { hash.update(block); });
                keep_digest(hash, digest);
            };
        };
        if ((file.wants & sha256) != 0) tasks.emplace_back(hash_task(HashKind::sha256, file.sha256));
        if ((file.wants & md5) != 0) tasks.emplace_back(hash_task(HashKind::md5, file.md5));
    }
    for (const auto& [size, content] : large) {
        if ((stored(*content).wants & deflated) == 0) continue;
        for (std::size_t i = 0; i < chunk_count(*content); ++i) {
            tasks.emplace_back([this, content = content, i] {
                thread_local std::string buffer(chunk_size, '\0');
                const std::size_t length = std::min<std::uint64_t>(chunk_size, content->size - i * chunk_size);
                ContentReader{*content}.read(i * chunk_size, buffer.data(), length);
                const std::string_view bytes{buffer.data(), length};
                chunks_[stored_[content->index].first_chunk + i] =
                    spool_open_chunk(bytes, level_.value_or(level_for_chunk(bytes, i)));
            });
        }
    }
    return tasks;
}

void ChunkStore::pack_batch(const Batch& batch) {
    const BatchFiles files{batch};
    Hash sha256_hash;
    Hash md5_hash{HashKind::md5};
    std::string streams;
    std::vector<Chunk*> placed;
    for (std::size_t i = 0; i < batch.contents.size(); ++i) {
        Stored& file = stored_[batch.contents[i]->index];
        const std::string_view bytes = files.at(i);
        if ((file.wants & sha256) != 0) keep_digest(sha256_hash.update(bytes), file.sha256);
        if ((file.wants & md5) != 0) keep_digest(md5_hash.update(bytes), file.md5);
        if ((file.wants & deflated) == 0 || bytes.empty()) continue;
        const std::string_view stream = deflate_whole(bytes, level_.value_or(small_file_level));
        *placed.emplace_back(&chunks_[file.first_chunk]) = {.offset = streams.size(),
                                                            .size = static_cast<std::uint32_t>(stream.size()),
                                                            .plain_size = static_cast<std::uint32_t>(bytes.size()),
                                                            .crc = crc32_of(bytes),
                                                            .is_open = false};
        streams += stream;
    }
    const std::uint64_t offset = spool(streams);
    for (Chunk* chunk : placed) chunk->offset += offset;
    for (Run* run : batch.runs) pack_run(*run, files);
}

void ChunkStore::pack_run(Run& run, const BatchFiles& files) {
    thread_local std::string bytes;
    bytes.clear();
    const Section& section = *run.section;
    const auto pad_after = [&](const Content& content) {
        bytes.append(padding_for(content.size, section.alignment), '\0');
    };
    const Content* previous = run.begin > 0 ? section.members[run.begin - 1].content() : nullptr;
    if (is_large(previous)) pad_after(*previous);
    for (std::size_t i = run.begin; i < run.end; ++i) {
        section.append_header(bytes, section.members[i]);
        const Content* content = section.members[i].content();
        if (content == nullptr || is_large(content)) continue;
        files.append_to(bytes, *content);
        pad_after(*content);
    }
    if (run.is_last) bytes += section.trailer;
    if (!bytes.empty()) run.chunk = spool_open_chunk(bytes, level());
}

Chunk ChunkStore::spool_open_chunk(std::string_view bytes, int level) {
    const std::string_view blocks = deflate_open(bytes, level);
    return {.offset = spool(blocks),
            .size = static_cast<std::uint32_t>(blocks.size()),
            .plain_size = static_cast<std::uint32_t>(bytes.size()),
            .crc = crc32_of(bytes)};
}

std::uint64_t ChunkStore::spool(std::string_view bytes) {
    const std::uint64_t offset = spool_size_.fetch_add(bytes.size());
    spool_->write_at(offset, bytes);
    return offset;
}

std::string_view ChunkStore::sha256_of(const Content& content) const {
    const auto& digest = stored_[content.index].sha256;
    return {digest.data(), digest.size()};
}

std::string_view ChunkStore::md5_of(const Content& content) const {
    const auto& digest = stored_[content.index].md5;
    return {digest.data(), digest.size()};
}

std::span<const Chunk> ChunkStore::chunks_of(const Content& content) const {
    return std::span{chunks_}.subspan(stored_[content.index].first_chunk, chunk_count(content));
}

std::vector<Chunk> ChunkStore::chunks_of(std::size_t section) const {
    std::vector<Chunk> chunks;
    for (const Run& run : runs_[section]) {
        chunks.push_back(run.chunk);
        const Content* last = run.end > run.begin ? run.section->members[run.end - 1].content() : nullptr;
        if (is_large(last)) std::ranges::copy(chunks_of(*last), std::back_inserter(chunks));
    }
    return chunks;
}

void ChunkStore::read(const Chunk& chunk, char* into) const {
    if (read_at(spool_->descriptor(), chunk.offset, into, chunk.size) != chunk.size) {
        throw Error{"a temporary file in the output folder was cut short", "check the disk, and run it again"};
    }
}

}  // namespace slipway
