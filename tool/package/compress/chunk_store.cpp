#include "package/compress/chunk_store.hpp"

#include "support/hashing/hash.hpp"
#include "support/parallel.hpp"

namespace slipway {
namespace {

constexpr std::size_t header_allowance = 512;

std::size_t weight_in_chunk(const Content* content) {
    return header_allowance + (content == nullptr || is_large_file(content) ? 0 : content->size);
}

}  // namespace

// Computes the wanted digests of one file after another.
class ChunkStore::Digester {
public:
    void update(unsigned wants, std::string_view bytes) {
        if ((wants & sha256) != 0) sha256_.update(bytes);
        if ((wants & md5) != 0) md5_.update(bytes);
    }

    void finish(unsigned wants, Stored& file) {
        if ((wants & sha256) != 0) sha256_.raw().copy(file.sha256.data(), file.sha256.size());
        if ((wants & md5) != 0) md5_.raw().copy(file.md5.data(), file.md5.size());
    }

    void digest(std::string_view bytes, Stored& file) {
        update(file.wants, bytes);
        finish(file.wants, file);
    }

private:
    Hash sha256_;
    Hash md5_{HashKind::md5};
};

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

ChunkStore::ChunkStore(const Tree& tree, std::optional<int> level) : tree_{&tree}, levels_{level} {}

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
        if (is_large_file(member.content())) want(*member.content(), deflated);
    }
    sections_.push_back(std::move(section));
    return sections_.size() - 1;
}

void ChunkStore::fill(const fs::path& folder, int jobs) {
    spool_.emplace(folder / "spool");
    std::vector<Batch> batches = plan_batches();
    for (const Section& section : sections_) plan_runs(section, runs_.emplace_back(), batches);
    std::vector<Task> tasks = plan_large_files(jobs);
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
        if (file.wants != 0 && !is_large_file(&content)) batches.back().contents.push_back(&content);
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
        if (is_large_file(content)) end_run(i + 1);
    }
    end_run(section.members.size());
    runs.back().is_last = true;
}

// One hash cannot be split among threads, so the largest files are hashed first.
std::vector<ChunkStore::Task> ChunkStore::plan_large_files(int jobs) {
    std::multimap<std::uint64_t, const Content*, std::greater<>> large;
    std::uint64_t total_size = 0;
    for (const Content& content : tree_->contents()) {
        if (is_large_file(&content) && stored(content).wants != 0) large.emplace(content.size, &content);
        total_size += content.size;
    }
    const auto threads = static_cast<std::size_t>(std::max(jobs, 1));
    std::vector<Task> tasks;
    std::vector<Task> chunk_tasks;
    for (const auto& [size, content] : large) {
        const unsigned wants = stored(*content).wants;
        const std::size_t count = chunk_count(*content);
        const auto add_hash_task = [&, content = content](unsigned kinds) {
            if (kinds != 0) tasks.emplace_back([this, content, kinds] { hash_large_file(*content, kinds); });
        };
        // One read serves both digests, unless the other threads would then wait for this file.
        if (count > 1 && size > total_size / threads) {
            add_hash_task(wants & md5);
            add_hash_task(wants & sha256);
        } else if (count > 1) {
            add_hash_task(wants & (md5 | sha256));
        }
        if (count > 1 && (wants & deflated) == 0) continue;
        if (count > 2 * threads) {
            streamed_[content] = std::make_unique<StreamedFile>(*content, levels_, jobs, streaming_turn_);
            continue;
        }
        for (std::size_t i = 0; i < count; ++i) {
            chunk_tasks.emplace_back([this, content = content, i] { pack_chunk(*content, i); });
        }
    }
    std::ranges::move(chunk_tasks, std::back_inserter(tasks));
    return tasks;
}

void ChunkStore::hash_large_file(const Content& content, unsigned wants) {
    Digester digester;
    ContentReader{content}.read([&](std::string_view block) { digester.update(wants, block); });
    digester.finish(wants, stored_[content.index]);
}

// A file of one chunk is hashed here too, so that it is read only once.
void ChunkStore::pack_chunk(const Content& content, std::size_t number) {
    Stored& file = stored_[content.index];
    const std::string_view bytes = read_chunk(content, number);
    if (chunk_count(content) == 1) Digester{}.digest(bytes, file);
    if ((file.wants & deflated) == 0) return;
    chunks_[file.first_chunk + number] = spool_open_chunk(bytes, levels_.for_chunk(content, bytes));
}

void ChunkStore::pack_batch(const Batch& batch) {
    const BatchFiles files{batch};
    Digester digester;
    std::string streams;
    std::vector<Chunk*> placed;
    for (std::size_t i = 0; i < batch.contents.size(); ++i) {
        Stored& file = stored_[batch.contents[i]->index];
        const std::string_view bytes = files.at(i);
        digester.digest(bytes, file);
        if ((file.wants & deflated) == 0 || bytes.empty()) continue;
        const std::string_view stream = deflate_whole(bytes, levels_.for_small_file(*batch.contents[i]));
        *placed.emplace_back(&chunks_[file.first_chunk]) = {.offset = streams.size(),
                                                            .size = static_cast<std::uint32_t>(stream.size()),
                                                            .plain_size = static_cast<std::uint32_t>(bytes.size()),
                                                            .crc = crc32_of(bytes)};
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
    if (is_large_file(previous)) pad_after(*previous);
    for (std::size_t i = run.begin; i < run.end; ++i) {
        section.append_header(bytes, section.members[i]);
        const Content* content = section.members[i].content();
        if (content == nullptr || is_large_file(content)) continue;
        files.append_to(bytes, *content);
        pad_after(*content);
    }
    if (run.is_last) bytes += section.trailer;
    if (!bytes.empty()) run.chunk = spool_open_chunk(bytes, levels_.for_run(section));
}

ChunkStore::Chunk ChunkStore::spool_open_chunk(std::string_view bytes, int level) {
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

PlainSum ChunkStore::write_deflated(const Content& content, Sink& sink) const {
    const PlainSum sum = write_chunks(content, sink);
    if (is_large_file(&content)) sink.write(deflate_end);
    return sum;
}

PlainSum ChunkStore::write_section(std::size_t section, Sink& sink) const {
    PlainSum sum;
    for (const Run& run : runs_[section]) {
        sum.append(write_chunk(run.chunk, sink));
        const Content* last = run.end > run.begin ? run.section->members[run.end - 1].content() : nullptr;
        if (is_large_file(last)) sum.append(write_chunks(*last, sink));
    }
    return sum;
}

PlainSum ChunkStore::write_chunks(const Content& content, Sink& sink) const {
    if (const auto found = streamed_.find(&content); found != streamed_.end()) return found->second->write_to(sink);
    PlainSum sum;
    for (std::size_t i = 0; i < chunk_count(content); ++i) {
        sum.append(write_chunk(chunks_[stored_[content.index].first_chunk + i], sink));
    }
    return sum;
}

PlainSum ChunkStore::write_chunk(const Chunk& chunk, Sink& sink) const {
    sink.copy({spool_->descriptor(), chunk.offset, chunk.size});
    return {chunk.plain_size, chunk.crc};
}

}  // namespace slipway
