"""The words that carry no subject in other languages written in Latin letters.

Many are also words of English (`die`, `van`, `con`), so a list applies only to a text that seems
to be in its language.
"""

import unicodedata

from memtend.text.words import ONLY_ENGLISH, STOP_WORDS, Query

# For each: grammar first, then the words of any request, such as "please", "go on" and "do".
_FILLERS = {
    "Czech": """
        a aby ale ani ano asi až bez bude budeme by bych byl byla bylo být co což další do i já jak
        jako je jeho jen jestli ještě již jsem jsi jsme jsou k kde kdy když která které který má
        mám máme mě mezi mi mít můj může můžeš my na nad nám náš ne nebo něco není než nic o od po
        pod podle pokud pro proč proto protože před při s se si tady tak také tam teď ten tento to
        toho tohle tom tu ty u už v ve velmi vše všechny z za ze že
        děkuji díky dobře pokračuj prosím udělej znovu""",
    "Danish, Norwegian and Swedish": """
        af alla alle allt alltid alt altid at att av bara bare blir bliver da de dem den denna
        denne der deres det detta dette din du där då efter eller en er ett etter fra från för før
        ha han har her hur hva hvad hvis hvor hvordan hvorfor här i ikke ingen innan inte ja jag
        jeg kan kunne man med men mig min mycket må måste nej noe noget nu när någon något nå når
        och också og også om oss på sig ska skal skulle som så til till ud upp ut vad var varför
        ved vi vil vill vår være än är över
        bra fortsett fortsæt fortsätt gör gør igen igjen snälla tack tak takk""",
    "Dutch": """
        aan al alle alleen alles als altijd ben bij daar dan dat de deze die dit door dus een eens
        eerst en er geen geweest haar had heb hebben hebt heeft hem het hier hij hoe hun iets ik in
        is ja je jij jullie kan kun kunnen kunt maar me meer men met mij mijn moet moeten na naar
        nee niet niets nog nooit nu of om omdat ons onze ook op over te tegen toch toen tot u uit
        van veel voor voordat waar waarom wanneer want waren was wat we weer wel welke werd wie wij
        wil willen worden wordt zal ze zelf zich zij zijn zo zonder zou
        alsjeblieft alstublieft bedankt dank doe doen even ga gaan goed graag kijk maak maken
        verder""",
    "Finnish": """
        aina ei eikä en ennen että he hän ja jo joka jos jotka jälkeen kaikki kanssa koska kuin
        kuinka kun kyllä me miksi mikä minä missä miten mitä mutta myös ne niin nyt nämä ole olen
        oli olla on onko ovat pitää se sen sinä sitten sitä tai tämä tämän tässä tätä vaan vain
        vielä voi voitko
        hyvä jatka kiitos tee""",
    "French": """
        a à afin ai aie ainsi alors après as au aucun aussi autre autres aux avait avant avec avez
        avoir avons c ça car ce cela celle celui ces cet cette chaque chez comme comment d dans de
        déjà depuis des dois doit donc dont du elle elles en encore entre es est et étaient était
        été être eu faut ici il ils j jamais je jusqu l la là le les leur leurs lors lui m ma mais
        me même mes moi moins mon n ne ni non nos notre nous on ont ou où oui par parce pas pendant
        peu peut peux plus pour pourquoi pourrais pouvez puis qu quand que quel quelle quelles
        quelque quels qui quoi rien s sa sans se sera ses si soit sommes son sont sous suis sur t
        ta te tes toi ton toujours tous tout toute toutes très trop tu un une va vais vers veut
        veux vos votre vous y
        accord bien bon bonjour chose continue continuer faire fais fait maintenant merci plaît
        regarde vas voudrais""",
    "German": """
        aber alle allem allen aller alles als also am an andere anderen auch auf aus bei beim bevor
        bin bis bist da dabei dafür damit dann darf das dass dazu dein deine dem den denn der des
        dich die dies diese diesem diesen dieser dieses dir doch dort du durch ein eine einem einen
        einer eines einmal er erst es etwas für ganz gegen gibt hab habe haben hast hat hatte hier
        ich ihm ihn ihr ihre im immer in ins ist ja jede jedem jeden jeder jedes jetzt kann kannst
        kein keine keinen können könnte könntest mal man mehr mein meine meinem meinen mich mir mit
        muss musst müssen nach nachdem nein nicht nichts nie noch nun nur ob oder ohne schon sehr
        sein seine seit sich sie sind so soll sollen sollte sondern sonst über um und uns unser
        unsere unter viel vom von vor wann war waren warum was weil welche welchen welcher wenn wer
        werde werden wie wieder will wir wird wo wollen wurde würde zu zum zur zwischen
        bitte danke einfach geht genau gerne gut hallo heute mach mache machen macht möchte nochmal
        schau weiter zeig""",
    "Hungarian": """
        a akkor ami amikor amit az azt be csak de egy el előtt én és ez ezt fel ha hogy hogyan igen
        is itt kell ki lehet már meg még mert mi miért minden mindig mint mit most nagyon nem nincs
        te úgy után vagy van volt
        folytasd jó kérlek köszönöm""",
    "Indonesian": """
        ada adalah agar akan aku anda apa apakah atas atau bagaimana bagi bahwa banyak begitu belum
        bisa boleh bukan dalam dan dapat dari dengan di dia gimana hanya harus ia ini itu jadi
        jangan jika juga kalau kami kamu kapan karena ke kenapa kepada ketika kita lagi lalu lebih
        maka mana masih mau mengapa mereka nggak nya oleh pada para perlu pun saat saja sama sampai
        sangat saya sebagai sebelum sebuah secara sedang sehingga sekarang selalu semua seperti
        sesudah setelah setiap siapa sini sudah supaya tadi tak tanpa tapi telah tentang tersebut
        tetapi tidak untuk ya yaitu yang
        baik bantu buat coba dong ingin kasih lakukan lanjut lanjutkan lihat mohon oke silakan
        terima tolong""",
    "Italian": """
        a abbiamo ad adesso agli ai al all alla alle allo allora altro anche ancora avere c che chi
        ci ciò come con cosa così cui da dai dal dall dalla degli dei del dell della delle dello
        deve devi devo di dobbiamo dopo dove e è ed era essere fra già gli ha hai hanno ho i il in
        io l la le lei lo loro lui ma mai me mi mia mio molto ne nei nel nell nella nelle niente no
        noi non nostro o ogni ora per perché però più poi possiamo posso prima può puoi qual quale
        quali quando quanto quella quello questa queste questi questo qui quindi se sei sempre
        senza si sì sia siamo solo sono sta stato su sua sui sul sulla suo ti tra tu tuo tutte
        tutti tutto un una uno vi
        avanti bene ciao continua fa fai fare fatto favore grazie guarda va vai voglio vorrei""",
    "Polish": """
        a aby albo ale ani bardzo bez będzie bo by być był była było były ci cię co coś czy czyli
        dla dlaczego do gdy gdzie go i ich ja jak jaka jaki jakie jako je jego jej jest jestem
        jeszcze jeśli jeżeli już każdy każdym kiedy kto która które który lub ma mam mamy mi mnie
        mogę może możemy możesz można mój musi musimy my na nad nam nas nasz nawet nic nie nigdy
        niż o od on ona oraz po pod potem przed przez przy są się sobie ta tak także tam te tego
        tej ten teraz też to trzeba tu tutaj ty tych tylko tym w we więc wszystkie wszystko z za
        zanim zawsze ze że żeby
        chcę cześć dalej dobrze dzięki dziękuję kontynuuj pokaż proszę zrobić zrób""",
    "Portuguese": """
        a à agora ainda algo algum alguma antes ao aos apenas aqui as às assim até cada com como da
        das de dela dele depois deve devo do dos e é ela ele eles em então entre era essa esse esta
        está estamos estão estar este estou eu foi há isso isto já lá mais mas me mesmo meu minha
        muito na nada não nas nem nesse neste no nos nós nossa nosso num numa nunca o onde os ou
        outra outro para pela pelo pode podemos podes por porque posso pra quais qual quando que
        quem são se seja sem sempre ser seu sim só sobre sua também te tem temos tenho ter toda
        todas todo todos tudo um uma vai vamos você vou
        bem bom coisa continua continuar continue faça favor faz fazer obrigada obrigado olá
        preciso quero""",
    "Romanian": """
        a acest această acum ai aici al ale am ar are asta au avem ca că când care ce cel cu cum da
        dacă dar de deja despre din doar după e este eu fără fi fie foarte fost în înainte la le
        lui mai mi ne nici noi nu o pe pentru poate poți prin să sau se și sunt te toate tot
        trebuie un unde unei unui va
        bine continuă fă mulțumesc rog vreau""",
    "Spanish": """
        a ahora al algo algún alguna antes aquí así aún cada como cómo con cual cuál cuando cuándo
        de debe debemos debo del desde después donde dónde e el él ella ellos en entonces entre era
        eres es esa ese eso esta está estamos están estar estas este esto estos estoy fue ha haber
        han has hasta hay he hemos la las le les lo los más me mi mis mismo mucho muy nada ni no
        nos nosotros nuestra nuestro nunca o otra otro para pero poco podemos podrías por porque
        puede pueden puedes puedo pues que qué quien se sea ser si sí siempre sin sobre solo son
        soy su sus también tan te tenemos tener tengo tiene tienes toda todas todavía todo todos tu
        tus un una unas uno unos va vamos vez voy y ya yo
        adelante bien bueno continúa cosa dime favor gracias hace hacer haz hecho hola mira
        necesito quiero sigue vale""",
    "Turkish": """
        acaba ama ancak artık asla aslında az bana bazı belki ben beni benim bile bir biraz biz
        bize bizim böyle bu buna bunda bunlar bunları bunu bunun burada çok çünkü da daha de değil
        diğer diye en eğer evet fakat gerek gerekiyor gibi göre hangi hayır hem hemen henüz hep
        hepsi her hiç için içinde ile ise kadar kendi kez ki kim lazım mı mi mısın misin mu musun
        mü müsün nasıl ne neden nedir nerede niçin niye o olabilir olan olarak oldu olduğu olduğunu
        olmalı olsun olur oluyor ona onu onun önce öyle sadece sana sen senin siz sonra şey şimdi
        şöyle şu şunu tüm var ve veya ya yani yine yok zaman zaten
        bak bakar bugün devam ederim edelim eder edebilir et etmek güzel istiyorum iyi lütfen
        merhaba tamam tekrar teşekkür teşekkürler yap yapabilir yapalım yapar yapmak""",
    "Vietnamese": """
        à ạ ai anh bạn bao bằng bị bởi cả các cái cần chỉ cho chưa chúng chứ có còn của cũng cùng
        đã đang đây đâu để đến đều đi đó được em gì giờ hay hãy hoặc hơn khi không kia là lại lên
        luôn lúc mà mình mọi mỗi một nào này nên nếu nha nhé nhiều như những nhưng nó nữa ở phải
        qua ra rằng rất rồi sao sau sẽ sự ta tại tất thế thể theo thì tôi tới trên trong trước từ
        và vào vẫn vậy về vì việc với vừa
        bây cảm chào giúp làm lòng muốn ơn tiếp tục vâng vui xem xin""",
}
_FEWEST_SIGNS = 2
# With a word of English grammar among every so many, a text needs no second look.
_PLAINLY_ENGLISH = 4


def foreign_fillers(query: Query) -> set[str]:
    """Those of its words that are fillers in its language. None if that is English."""
    words = set(query.words)
    english = words & ONLY_ENGLISH
    if len(english) * _PLAINLY_ENGLISH >= len(words):
        return set()
    # Someone who types no accents means the words that have them.
    spellings = _without_accents() if all(map(str.isascii, words)) else _FILLERS.values()
    found = [words.intersection(each.split()) for each in spellings]
    best = max(found, key=lambda fillers: len(fillers - STOP_WORDS))
    signs = len(best - STOP_WORDS)
    is_enough = len(best) >= min(_FEWEST_SIGNS, len(words)) or not all(map(str.isascii, best))
    return best if is_enough and signs > len(english - best) else set()


def _without_accents() -> list[str]:
    # Far quicker than `fold`. These three letters are not a plain one with a mark added.
    text = "|".join(_FILLERS.values()).replace("ı", "i").replace("đ", "d").replace("ł", "l")
    return unicodedata.normalize("NFD", text).encode("ascii", "ignore").decode().split("|")
