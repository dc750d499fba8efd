package brokerlab.agent.wire;

import java.nio.ByteBuffer;
import java.util.ArrayDeque;
import java.util.Deque;
import org.apache.kafka.common.memory.MemoryPool;

/** One thread's direct buffers for responses, reused so that a fetch is neither allocated, zeroed nor copied. */
final class Buffers implements MemoryPool {
    private static final int SMALLEST = 4096;

    private final Deque<ByteBuffer> free = new ArrayDeque<>();

    @Override
    public ByteBuffer tryAllocate(int size) {
        ByteBuffer buffer = free.poll();
        if (buffer == null || buffer.capacity() < size) {
            buffer = ByteBuffer.allocateDirect((int) Math.min(Integer.MAX_VALUE, Math.max(SMALLEST, size * 3L / 2)));
        }
        return buffer.clear().limit(size);
    }

    @Override
    public void release(ByteBuffer buffer) {
        free.push(buffer);
    }

    @Override
    public long size() {
        return Long.MAX_VALUE;
    }

    @Override
    public long availableMemory() {
        return Long.MAX_VALUE;
    }

    @Override
    public boolean isOutOfMemory() {
        return false;
    }
}
