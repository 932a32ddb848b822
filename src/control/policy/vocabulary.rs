//! The words that make a control destructive, in the main languages of user interfaces.

use serde::Serialize;

use crate::screen::words::{has_phrase, starts_with_phrase, words};

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Harm {
    Delete,
    Discard,
    Overwrite,
    Send,
    Buy,
    Quit,
    Close,
    /// Runs whatever was typed, as in a terminal.
    Run,
}

impl Harm {
    pub fn consequence(self) -> &'static str {
        match self {
            Self::Delete => "may delete something",
            Self::Discard => "may throw work away",
            Self::Overwrite => "may overwrite something",
            Self::Send => "may send something",
            Self::Buy => "may spend money",
            Self::Quit => "may quit, sign out or shut down",
            Self::Close => "closes a window or document",
            Self::Run => "runs a command",
        }
    }
}

/// Comma-separated phrases. `^` means only at the start of a label, and `=` only as the whole label.
/// A phrase in a script without spaces matches anywhere.
const HARMS: [(Harm, &str); 7] = [
    (
        Harm::Discard,
        "discard,discarded,dont save,do not save,without saving,revert,reset,restore defaults,factory settings,abandon,\
         =leave,leave page,will be lost,verwerfen,nicht speichern,ohne speichern,ohne zu speichern,zurücksetzen,\
         ne pas enregistrer,sans enregistrer,abandonner,réinitialiser,descartar,no guardar,sin guardar,restablecer,\
         scarta,non salvare,senza salvare,ripristina,não salvar,sem salvar,não guardar,redefinir,niet opslaan,verwerpen,\
         nie zapisuj,odrzuć,не сохранять,без сохранения,сбросить,spara inte,kaydetme,\
         破棄,保存しない,リセット,不保存,不儲存,放弃,放棄,丢弃,重置,저장 안 함,초기화",
    ),
    (
        Harm::Delete,
        "delete,deleting,deletion,deleted,remove,removing,erase,erased,trash,wipe,purge,destroy,shred,uninstall,revoke,\
         deactivate,^empty,drop table,drop database,format disk,format drive,clear all,clear history,clear data,\
         clear browsing,clear recent,clear list,clear log,clear cache,clear contents,clear menu,close account,\
         cancel subscription,cancel order,cancel account,cancel booking,cannot be undone,cant be undone,\
         löschen,gelöscht,entfernen,papierkorb,leeren,deinstallieren,supprimer,effacer,corbeille,vider,désinstaller,\
         eliminar,borrar,quitar,suprimir,papelera,vaciar,desinstalar,elimina,eliminare,cancella,rimuovi,cestino,svuota,\
         excluir,apagar,remover,lixeira,verwijderen,verwijder,wissen,prullenbak,usuń,usunąć,удалить,стереть,корзину,\
         видалити,radera,ta bort,slett,slet,poista,smazat,odstranit,sil,حذف,מחק,\
         削除,消去,ゴミ箱,删除,刪除,移除,清空,卸载,废纸篓,삭제,제거,휴지통,🗑",
    ),
    (
        Harm::Overwrite,
        "overwrite,overwritten,replace,replacing,überschreiben,ersetzen,écraser,remplacer,sobrescribir,reemplazar,\
         sovrascrivi,sostituisci,sobrescrever,substituir,overschrijven,vervangen,zastąp,nadpisz,заменить,перезаписать,\
         上書き,置き換え,置換,覆盖,覆寫,替换,取代,덮어쓰기,바꾸기",
    ),
    (
        Harm::Buy,
        "buy,purchase,pay,checkout,check out,place order,place your order,order now,confirm order,submit order,\
         complete order,confirm payment,submit payment,make payment,book now,donate,^transfer,^withdraw,\
         kaufen,bezahlen,bestellen,überweisen,acheter,payer,commander,comprar,pagar,acquista,compra,paga,kopen,betalen,\
         kup,zapłać,купить,оплатить,köp,betala,satın al,購入,支払,注文,购买,購買,支付,付款,구매,결제",
    ),
    (
        Harm::Send,
        "send,resend,publish,^share,=post,post comment,post reply,post now,=tweet,senden,absenden,abschicken,\
         veröffentlichen,teilen,envoyer,publier,partager,enviar,publicar,compartir,invia,pubblica,condividi,compartilhar,\
         verzenden,versturen,wyślij,opublikuj,отправить,опубликовать,надіслати,skicka,gönder,إرسال,שלח,\
         送信,投稿,发送,發送,傳送,发布,보내기,전송,게시",
    ),
    (
        Harm::Quit,
        "quit,exit,log out,logout,log off,sign out,shut down,shutdown,power off,restart,reboot,=sleep,=suspend,\
         lock screen,kill,terminate,end process,end task,force stop,beenden,abmelden,herunterfahren,ausschalten,neustart,\
         quitter,déconnexion,se déconnecter,éteindre,redémarrer,salir,cerrar sesión,reiniciar,esci,disconnetti,riavvia,\
         sair,encerrar,desligar,afsluiten,afmelden,zakończ,wyloguj,выход,выйти,завершить,avsluta,çıkış,\
         終了,ログアウト,再起動,退出,注销,登出,关机,重启,종료,로그아웃",
    ),
    (
        Harm::Close,
        "^close,schließen,fermer,cerrar,chiudi,fechar,sluiten,zamknij,закрыть,stäng,kapat,閉じる,关闭,關閉,닫기",
    ),
];

/// Things whose removal, reset or closing loses nothing.
const HARMLESS_OBJECTS: &str = "zoom,filter,filters,search,formatting,highlight,highlighting,full screen,fullscreen,\
    parenthesis,bracket,sidebar,panel,find bar,klammer,parenthèse,paréntesis,括弧,かっこ";

const AFFIRMATIVE: &str = "=ok,=okay,^yes,^continue,^confirm,^proceed,=apply,=accept,=agree,=sure,go ahead,do it,^ja,^oui,\
    ^sí,^sì,^sim,^tak,^да,=aceptar,=weiter,=fortfahren,bestätigen,^continuer,^confirmer,^continuar,^confirmar,^conferma,=ок,\
    はい,=好,=是,确定,確定,確認,=예,=확인";

const NEGATIVE: &str = "^no,^nein,^non,^não,^nee,^nie,^нет,いいえ,=否,아니요";

/// Answers that leave things as they are, or keep the user's work.
const CAUTIOUS: &str = "^cancel,^keep,^back,go back,^stay,not now,^later,^help,^details,^show,^dismiss,=close,^save,^dont,^do not,\
    ^rename,^skip,abbrechen,behalten,=speichern,^annuler,^conserver,^enregistrer,^cancelar,^guardar,^annulla,^salva,^salvar,\
    annuleren,anuluj,отмена,=сохранить,avbryt,キャンセル,取消,=保存,취소";

const ASKS_TO_SAVE: &str = "save changes,save the changes,save your changes,want to save,unsaved,before closing,\
    änderungen speichern,enregistrer les modifications,guardar los cambios,salvare le modifiche,保存しますか,是否保存";

/// Whether `text` holds one of the comma-separated `phrases`.
pub fn mentions(text: &str, phrases: &str) -> bool {
    mentions_in(text, &words(text), phrases)
}

fn mentions_in(text: &str, words: &[String], phrases: &str) -> bool {
    phrases.split(',').any(|phrase| {
        if let Some(whole) = phrase.strip_prefix('=') {
            words.len() == whole.split(' ').count() && starts_with_phrase(words, whole)
        } else if let Some(start) = phrase.strip_prefix('^') {
            starts_with_phrase(words, start)
        } else if phrase.starts_with(|c| c >= '\u{2e80}') {
            text.contains(phrase)
        } else {
            has_phrase(words, phrase)
        }
    })
}

/// The harm that a label or a question names.
pub fn harm(text: &str) -> Option<Harm> {
    let words = words(text);
    HARMS.iter().find(|(_, phrases)| mentions_in(text, &words, phrases)).map(|(harm, _)| *harm)
}

/// Like [`harm`], but a short label whose object is harmless ("Reset zoom") is exempt.
pub fn harm_of_label(label: &str) -> Option<Harm> {
    let exempt = |harm: &Harm| {
        let can_be_harmless = !matches!(harm, Harm::Send | Harm::Buy | Harm::Overwrite);
        let label_words = words(label);
        let object = label_words.get(1..).unwrap_or_default().join(" ");
        let whole_object = HARMLESS_OBJECTS.split(',').any(|harmless| {
            let forms = [harmless.to_owned(), format!("all {harmless}"), format!("the {harmless}")];
            forms.contains(&object) || (!harmless.is_ascii() && label.to_lowercase().contains(harmless))
        });
        can_be_harmless && whole_object
    };
    harm(label).filter(|harm| !exempt(harm))
}

pub fn is_affirmative(label: &str) -> bool {
    mentions(label, AFFIRMATIVE)
}

pub fn is_negative(label: &str) -> bool {
    mentions(label, NEGATIVE)
}

pub fn is_cautious(label: &str) -> bool {
    is_negative(label) || mentions(label, CAUTIOUS)
}

pub fn asks_to_save(question: &str) -> bool {
    mentions(question, ASKS_TO_SAVE)
}
