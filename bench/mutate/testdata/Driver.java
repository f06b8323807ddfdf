import java.lang.reflect.InvocationTargetException;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;
import javax.tools.ToolProvider;

/** Compiles the Shop.java in each given folder and prints, a line for each, what it writes and refuses. */
public class Driver {

    public static void main(String[] folders) throws Exception {
        Stream<String> sources = Stream.of(folders).map(folder -> folder + "/Shop.java");
        if (ToolProvider.getSystemJavaCompiler().run(null, null, null, sources.toArray(String[]::new)) != 0) {
            System.exit(1);
        }
        ClassLoader loader = new URLClassLoader(new URL[] {Path.of("").toUri().toURL()});
        for (String folder : folders) {
            for (String method : List.of("place", "cancel", "ship")) {
                for (int input = 0; input < 16; input++) {
                    System.out.print(call(loader, folder, method, input / 4, input % 4) + ";");
                }
            }
            System.out.println();
        }
    }

    private static String call(ClassLoader loader, String folder, String method, int a, int b) throws Exception {
        Class<?> repository = loader.loadClass(folder + ".OrderRepository");
        var create = repository.getDeclaredConstructor();
        var writes = repository.getDeclaredField("writes");
        create.setAccessible(true);
        writes.setAccessible(true);
        Object orders = create.newInstance();
        Object shop = loader.loadClass(folder + ".Shop").getConstructor(repository).newInstance(orders);
        Object result;
        try {
            result = shop.getClass().getMethod(method, int.class, int.class).invoke(shop, a, b);
        } catch (InvocationTargetException refused) {
            result = "refused";
        }
        return result + ":" + writes.get(orders);
    }
}
