package dev.waybill.redis;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.ByteArrayInputStream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import redis.clients.jedis.exceptions.JedisMovedDataException;

class ReplyStreamTest {
    @ParameterizedTest
    @ValueSource(ints = {1, 2, 5, 1024})
    void peekingConsumesNothingWhereverTheBufferEnds(int bufferBytes) {
        byte[] replies = "*2\r\n:7\r\n$2\r\nhi\r\n-MOVED 1 node:6379\r\n*-1\r\n".getBytes(UTF_8);
        ReplyStream in = new ReplyStream(new ByteArrayInputStream(replies), bufferBytes);

        assertThat((char) in.peekType()).isEqualTo('*');
        assertThat((char) in.peekType()).isEqualTo('*');
        assertThat(in.readArrayLength()).isEqualTo(2);
        assertThat(in.readNumber()).isEqualTo(7);
        assertThat(in.readBulkString()).asString(UTF_8).isEqualTo("hi");
        assertThat((char) in.peekType()).isEqualTo('-');
        assertThatThrownBy(in::readReply).isInstanceOf(JedisMovedDataException.class);
        assertThat(in.readArrayLength()).isNegative();
    }
}
