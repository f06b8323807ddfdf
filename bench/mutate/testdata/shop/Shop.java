package shop;

import java.util.concurrent.locks.Lock;
import java.util.concurrent.locks.ReentrantLock;

@RestController
public class Shop {

    private final OrderRepository orders;
    private final Lock lock = new ReentrantLock();
    private int total = 100;

    public Shop(OrderRepository orders) {
        this.orders = orders;
    }

    public void place(int count, int price) {
        if (count == 0 || count > 2) {
            throw new IllegalArgumentException("count");
        }
        validatePrice(price);
        this.total++;
        int total = count * price + this.total;
        orders.save(total);
    }

    /** Refuses a gift. */
    private void validatePrice(int count) {
        int least = 1;
        if (count < least) throw new IllegalArgumentException("price");
    }

    public boolean cancel(int id, int state) {
        if (state != 1) {
            return false;
        }
        String reason = String.valueOf(id);
        note(reason, id);
        orders.delete(id);
        return true;
    }

    private void note(String reason, int id) {
        if (id > 0) {
            orders.save(reason.length());
        }
    }

    @Transactional
    @PreAuthorize("hasRole('CLERK')")
    @Idempotent
    public void ship(int id, int parcel) {
        lock.lock();
        try {
            int updated = orders.update(id);
            if (updated == 0) {
                throw new IllegalStateException("gone");
            }
            orders.save(parcel);
        } finally {
            lock.unlock();
        }
    }
}

@interface RestController {}

@interface Transactional {}

@interface Idempotent {}

@interface PreAuthorize { String value(); }

class OrderRepository {
    final StringBuilder writes = new StringBuilder();

    void save(int value) { writes.append(" save ").append(value); }

    void delete(int id) { writes.append(" delete ").append(id); }

    int update(int id) { writes.append(" update ").append(id); return id; }
}
